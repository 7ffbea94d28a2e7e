package mcp

import (
	"context"
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

// withStamps lets a hook add [hosts.StampKey] to any call, without a tool or a model knowing of it.
func withStamps(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if call, ok := request.(*sdk.CallToolRequest); ok && call.Params != nil {
			moveStamp(call.Params)
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
			for i, tool := range list.Tools {
				list.Tools[i] = withOpenSchema(*tool)
			}
		}
		return result, err
	}
}

// moveStamp puts it where other hosts name the caller.
func moveStamp(call *sdk.CallToolParamsRaw) {
	var arguments map[string]json.RawMessage
	if json.Unmarshal(call.Arguments, &arguments) != nil || arguments[hosts.StampKey] == nil {
		return
	}
	if call.Meta == nil {
		call.Meta = sdk.Meta{}
	}
	call.Meta[hosts.StampKey] = arguments[hosts.StampKey]
	delete(arguments, hosts.StampKey)
	call.Arguments, _ = json.Marshal(arguments) // they have just been read
}

// withOpenSchema is for hosts that check a stamped call against the schema. The server's own check
// still refuses any other unknown argument.
func withOpenSchema(tool sdk.Tool) *sdk.Tool {
	if schema, ok := tool.InputSchema.(*jsonschema.Schema); ok {
		open := *schema
		open.AdditionalProperties = nil
		tool.InputSchema = &open
	}
	return &tool
}
