package io.gangway.io;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;

/** Puts users' text and bytes into messages, so that they cannot forge a log line or drive a terminal. */
public final class Text {
    private static final int SHOWN_BYTES = 64;

    private Text() {}

    /** Returns the value's text in quotes, with control characters escaped. */
    public static String quote(Object value) {
        StringBuilder quoted = new StringBuilder("\"");
        value.toString().codePoints().forEach(c -> {
            switch (Character.getType(c)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.SURROGATE,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR -> quoted.append(String.format("\\u%04x", c));
                default -> quoted.append(c == '"' ? "\\" : "").appendCodePoint(c);
            }
        });
        return quoted.append('"').toString();
    }

    /** Returns the first bytes as quoted text if they are printable ASCII, and otherwise in hex. */
    public static String bytes(byte[] bytes) {
        byte[] shown = Arrays.copyOf(bytes, Math.min(bytes.length, SHOWN_BYTES));
        String more = shown.length < bytes.length ? "..." : "";
        for (byte b : shown) {
            if (b < ' ' || b > '~') {
                return "0x" + HexFormat.of().formatHex(shown) + more;
            }
        }
        return quote(new String(shown, StandardCharsets.US_ASCII)) + more;
    }
}
