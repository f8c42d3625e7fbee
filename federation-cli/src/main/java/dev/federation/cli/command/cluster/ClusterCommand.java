package dev.federation.cli.command.cluster;

import picocli.CommandLine.Command;

@Command(
        name = "cluster",
        description = "Join, change or empty a cluster.",
        subcommands = {
            JoinCommand.class,
            RegisterCommand.class,
            CordonCommand.Cordon.class,
            CordonCommand.Uncordon.class,
            DrainCommand.class
        })
public final class ClusterCommand {}
