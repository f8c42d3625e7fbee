package dev.federation.cli;

import picocli.CommandLine.Command;

@Command(name = "cluster", description = "Join a cluster.", subcommands = JoinCommand.class)
final class ClusterCommand {}
