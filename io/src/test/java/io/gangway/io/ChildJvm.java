package io.gangway.io;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Another JVM on the tests' class path, which is killed at {@link #close}. One thread at a time, but for a kill. */
public final class ChildJvm implements AutoCloseable {
    private final Process process;
    private final BufferedReader output;

    public ChildJvm(Class<?> main, Object... arguments) throws IOException {
        // The collector only shortens the start.
        this(List.of("-XX:+UseSerialGC", "-Xmx256m"), main, arguments);
    }

    public ChildJvm(List<String> flags, Class<?> main, Object... arguments) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

        List<String> command = new ArrayList<>(List.of(java, "-XX:TieredStopAtLevel=1"));
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        for (Object argument : arguments) {
            command.add(argument.toString());
        }
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        output = process.inputReader(StandardCharsets.UTF_8);
    }

    /** Returns the next line that it printed, also after its death, or null at the end. */
    public String readLine() throws IOException {
        return output.readLine();
    }

    /** Sends SIGKILL, and waits for the death. */
    public void kill() {
        // Through the handle, since Process.destroyForcibly would close the pipe with lines still in it.
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    @Override
    public void close() {
        kill();
        process.destroyForcibly();
    }
}
