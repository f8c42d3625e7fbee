package dev.federation.cli.command.admin;

import picocli.CommandLine.Command;

@Command(
        name = "create",
        description = "Issue a token, or define a check.",
        subcommands = {CreateTokenCommand.class, CreateCheckCommand.class})
public final class CreateCommand {}
