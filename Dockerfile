FROM golang:1.26 AS build
ENV CGO_ENABLED=0
WORKDIR /empty
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -ldflags="-s -w" -o /out/ ./cmd/lineage-node ./cmd/lineage-hook

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /usr/local/bin/
# A new volume takes its owner from this folder.
COPY --from=build --chown=65532:65532 /empty /data
USER 65532:65532
ENV PATH=/usr/local/bin LINEAGE_HOME=/data
VOLUME /data
EXPOSE 4737
HEALTHCHECK --interval=10s --timeout=6s --start-period=60s CMD ["lineage-node", "status"]
ENTRYPOINT ["lineage-node"]
CMD ["serve"]
