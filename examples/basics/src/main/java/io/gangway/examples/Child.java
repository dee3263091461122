package io.gangway.examples;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A second JVM, which is there to be killed. */
final class Child implements AutoCloseable {
    private final Process process;
    private final BufferedReader output;

    Child(Class<?> main, String... arguments) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command =
                new ArrayList<>(List.of(java, "-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(arguments));
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        output = process.inputReader();
    }

    /** Returns the next line that the child printed with a prefix, without it. The JVM may print lines of its own. */
    String await(String prefix) throws IOException {
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.startsWith(prefix)) {
                return line.substring(prefix.length());
            }
        }
        throw new IOException("The child process ended before it was killed");
    }

    /** Gives the child a line of input, and returns its answer, as {@link #await} does. */
    String ask(String line, String prefix) throws IOException {
        process.outputWriter().write(line + "\n");
        process.outputWriter().flush();
        return await(prefix);
    }

    /** Kills the child with SIGKILL, and waits until it is gone. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    /** Called in the child: waits for the kill, and ends the JVM if the parent dies first. */
    static void awaitKill() throws IOException {
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(1);
    }
}
