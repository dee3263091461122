package io.gangway.cli.command;

import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Terminal;
import picocli.CommandLine.Mixin;

/** A command that either fails, or prints one report and exits with 0. */
abstract class ReportAction extends Action {
    @Mixin
    Format format = new Format();

    /** Does the work, and returns what to print. */
    abstract Fields report(Terminal terminal) throws Exception;

    @Override
    final int run(Terminal terminal) throws Exception {
        format.print(terminal, report(terminal));
        return 0;
    }
}
