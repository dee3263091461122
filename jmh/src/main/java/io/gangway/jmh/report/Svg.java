package io.gangway.jmh.report;

import java.util.Locale;

/** A drawing on white, so that it also reads on a dark page. Not thread-safe. */
public final class Svg {
    public static final String ACCENT = "#1f5fbf";
    public static final String MUTED = "#9aa3ad";

    private final StringBuilder text = new StringBuilder();

    public Svg(int width, int height) {
        text.append(String.format(
                Locale.ROOT,
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>\n",
                width,
                height));
        rectangle(0, 0, width, height, "white");
    }

    public void rectangle(double x, double y, double width, double height, String colour) {
        text.append(String.format(
                Locale.ROOT,
                "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>\n",
                x,
                y,
                width,
                height,
                colour));
    }

    /** Draws a line through points given as x, y, x, y and so on. */
    public void line(String colour, double... points) {
        text.append("<polyline fill='none' stroke='").append(colour).append("' points='");
        for (double coordinate : points) {
            text.append(String.format(Locale.ROOT, "%.1f ", coordinate));
        }
        text.append("'/>\n");
    }

    /** Writes a label whose start, middle or end, as the anchor says, is at a point. */
    public void label(double x, double y, String anchor, String label) {
        String escaped = label.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
        text.append(String.format(
                Locale.ROOT, "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>\n", x, y, anchor, escaped));
    }

    @Override
    public String toString() {
        return text + "</svg>\n";
    }
}
