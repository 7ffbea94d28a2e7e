# One node:     docker compose up -d
# Three nodes:  docker compose --profile cluster up -d
#
# The users and the cluster's secret come from .env; docs/containers.md shows how to make it. The
# ports are open to this machine only. Add TLS before you open them to others.

x-node: &node
  build: .
  # The trusted network is the one that Compose makes for these containers.
  command: [serve, --trusted-network]
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  healthcheck:
    test: [CMD, lineage-node, status]
    interval: 10s
    timeout: 6s
    start_period: 60s

x-variables: &variables
  LINEAGE_HOME: /data
  LINEAGE_NATS_ADDR: 0.0.0.0:4737
  LINEAGE_USERS: ${LINEAGE_USERS:-}

x-cluster-variables: &cluster-variables
  <<: *variables
  LINEAGE_CLUSTER_ADDR: 0.0.0.0:6222
  LINEAGE_CLUSTER_PEERS: node1:6222,node2:6222,node3:6222
  LINEAGE_CLUSTER_SECRET: ${LINEAGE_CLUSTER_SECRET:-}

services:
  node:
    <<: *node
    # The empty profile is active only when no other is named.
    profiles: ["", single]
    environment: *variables
    ports: ["127.0.0.1:4740:4737"]
    volumes: ["node:/data"]

  node1:
    <<: *node
    profiles: [cluster]
    environment:
      <<: *cluster-variables
      LINEAGE_CLUSTER_NODE: node1
    ports: ["127.0.0.1:4741:4737"]
    volumes: ["node1:/data"]

  node2:
    <<: *node
    profiles: [cluster]
    environment:
      <<: *cluster-variables
      LINEAGE_CLUSTER_NODE: node2
    ports: ["127.0.0.1:4742:4737"]
    volumes: ["node2:/data"]

  node3:
    <<: *node
    profiles: [cluster]
    environment:
      <<: *cluster-variables
      LINEAGE_CLUSTER_NODE: node3
    ports: ["127.0.0.1:4743:4737"]
    volumes: ["node3:/data"]

volumes:
  node:
  node1:
  node2:
  node3:
