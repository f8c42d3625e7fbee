package dev.federation.cli;

import picocli.CommandLine.Command;

@Command(
        name = "create",
        description = "Issue a token, or define a check.",
        subcommands = {CreateTokenCommand.class, CreateCheckCommand.class})
final class CreateCommand {}
