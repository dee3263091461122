package io.gangway.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;

/** The standard streams. Thread-safe. Characters that could drive a terminal are escaped in all text. */
public final class Terminal {
    public final InputStream in;
    public final OutputStream out;
    final PrintStream err;
    public final boolean outIsScreen;
    final boolean errIsScreen;

    public Terminal(InputStream in, OutputStream out, OutputStream err, boolean outIsScreen, boolean errIsScreen) {
        this.in = in;
        this.out = new BufferedOutputStream(out, 64 << 10);
        this.err = new PrintStream(err, true, UTF_8);
        this.outIsScreen = outIsScreen;
        this.errIsScreen = errIsScreen;
    }

    /** Returns the process's streams. It avoids {@code System.out}, which would hide a full disk from a dump. */
    public static Terminal system() {
        return new Terminal(System.in, new FileOutputStream(FileDescriptor.out), System.err, isScreen(1), isScreen(2));
    }

    @SuppressWarnings("SystemConsoleNull") // Console.isTerminal needs Java 22
    private static boolean isScreen(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException e) {
            return System.console() != null;
        }
    }

    /** Returns the same streams, with no progress shown. */
    public Terminal quiet() {
        return new Terminal(in, out, err, outIsScreen, false);
    }

    public PrintWriter writer() {
        return new PrintWriter(new OutputStreamWriter(out, UTF_8), true);
    }

    public void line(String text) throws IOException {
        out.write((escape(text) + "\n").getBytes(UTF_8));
    }

    public void warn(String text) {
        err.print("gangway: " + escape(text) + "\n");
    }

    public void clear() throws IOException {
        out.write("\033[H\033[2J".getBytes(UTF_8));
    }

    public static boolean isUnsafe(int character) {
        return switch (Character.getType(character)) {
            case Character.CONTROL, Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR -> true;
            default -> false;
        };
    }

    private static String escape(String text) {
        StringBuilder safe = new StringBuilder();
        text.codePoints().forEach(c -> safe.append(isUnsafe(c) ? "\\u%04x".formatted(c) : Character.toString(c)));
        return safe.toString();
    }
}
