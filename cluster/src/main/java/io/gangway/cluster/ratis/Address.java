package io.gangway.cluster.ratis;

import io.gangway.io.Text;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A node's {@code host:port}. It is known by its text, and is resolved only to connect or to listen. */
public record Address(String text, String host, int port) {
    private static final Pattern FORM = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5})");
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[[0:]*:0*1]");
    private static final int MAX_PORT = 65_535;

    /** Takes white space around it, as a list that was split at commas has. */
    public static Address parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        int port = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
        if (port < 1 || port > MAX_PORT) {
            throw new IllegalArgumentException(
                    Text.quote(text) + " is no address; write host:port, with a port from 1 to " + MAX_PORT);
        }
        return new Address(parts.group(), parts.group(1), port);
    }

    public boolean isLoopback() {
        return LOOPBACK.matcher(host).matches();
    }

    @Override
    public String toString() {
        return text;
    }
}
