package mcp

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lineage-node/lineage-node/api/plugin"
)

func (s *Server) addPluginTool(p plugin.Plugin, tool plugin.Tool) error {
	schema, err := jsonschema.ForType(tool.Input, &jsonschema.ForOptions{})
	if err != nil || schema.Type != "object" {
		return fmt.Errorf("the input of the tool %s of %s must be a struct with a JSON form", tool.Name, p.Name)
	}
	about := &sdk.Tool{Name: p.Name + "_" + tool.Name, Description: tool.Description, InputSchema: schema, Annotations: annotations[tool.Effect]}
	addTool(s, about, func(ctx context.Context, c caller, arguments json.RawMessage) (text string, err error) {
		mount, err := s.node.mount(p)
		if err != nil {
			return "", err
		}
		err = mount.Serve(plugin.Opening{Invocation: plugin.Invocation{Surface: plugin.SurfaceTool}, Identity: c.identity()}, func(r *plugin.Request) error {
			result, err := tool.Call(ctx, r, arguments)
			if err == nil {
				text, err = textOf(result)
			}
			return err
		})
		return text, err
	})
	return nil
}

// textOf gives what a model is shown of a plugin's result.
func textOf(result any) (string, error) {
	if printable, ok := result.(fmt.Stringer); ok {
		return printable.String(), nil
	}
	document, err := json.Marshal(result)
	return string(document), err
}
