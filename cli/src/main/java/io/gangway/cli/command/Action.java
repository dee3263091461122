package io.gangway.cli.command;

import io.gangway.cli.text.Terminal;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command. It throws at any failure, and the command at the top reports that. */
abstract class Action implements Callable<Integer> {
    @Spec
    CommandSpec spec = CommandSpec.create();

    /** Does the work, and returns the exit code. */
    abstract int run(Terminal terminal) throws Exception;

    @Override
    public final Integer call() throws Exception {
        Terminal terminal = ((Commands) spec.root().userObject()).terminal;
        try {
            return run(terminal);
        } finally {
            terminal.out.flush();
        }
    }

    final void requireRange(String option, long value, long least, long most) {
        if (value < least || value > most) {
            String bound = value < least ? "at least " + least : "at most " + most;
            throw new ParameterException(spec.commandLine(), option + " must be " + bound + ", but is " + value);
        }
    }
}
