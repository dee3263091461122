package io.gangway.jmh.latency;

import io.gangway.jmh.latency.Timeline.Window;
import io.gangway.jmh.report.Results;
import io.gangway.jmh.report.Svg;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** Draws latency over time, with checkpoints shaded. The scale is logarithmic and fixed, so that pictures compare. */
public final class LatencyChart {
    private static final int LEFT = 80;
    private static final int TOP = 36;
    private static final int WIDTH = 800;
    private static final int HEIGHT = 250;
    private static final int LOWEST_POWER = -1;
    private static final int HIGHEST_POWER = 4;
    private static final String SHADE = "#fdeccb";

    private record Series(String name, String colour, ToDoubleFunction<Window> millis) {}

    private static final List<Series> SERIES = List.of(
            new Series("maximum", "#d1495b", Window::maxMillis),
            new Series("p99", Svg.ACCENT, Window::p99Millis),
            new Series("median", "#333333", Window::medianMillis));

    private LatencyChart() {}

    public static String draw(String title, Timeline timeline) {
        Svg svg = new Svg(LEFT + WIDTH + 20, TOP + HEIGHT + 30);
        double scale = WIDTH / timeline.seconds();
        svg.label(LEFT, 20, "start", title);
        shade(svg, timeline.windows(), scale);
        for (int power = LOWEST_POWER; power <= HIGHEST_POWER; power++) {
            double millis = Math.pow(10, power);
            svg.line("#dddddd", LEFT, y(millis), LEFT + WIDTH, y(millis));
            svg.label(LEFT - 6, y(millis) + 4, "end", Results.number(millis) + " ms");
        }
        int step = timeline.seconds() < 15 ? 1 : 5 * (int) Math.ceil(timeline.seconds() / 60);
        for (int second = 0; second <= timeline.seconds(); second += step) {
            svg.label(LEFT + second * scale, TOP + HEIGHT + 18, "middle", second + " s");
        }
        int legend = LEFT + WIDTH - 360;
        for (Series series : SERIES) {
            svg.line(
                    series.colour,
                    timeline.windows().stream()
                            .filter(window -> window.requests() > 0)
                            .flatMapToDouble(window -> DoubleStream.of(
                                    LEFT + window.endSeconds() * scale, y(series.millis.applyAsDouble(window))))
                            .toArray());
            key(svg, legend, series.colour, series.name);
            legend += 90;
        }
        if (timeline.windows().stream().anyMatch(Window::checkpoint)) {
            key(svg, legend, SHADE, "checkpoint");
        }
        return svg.toString();
    }

    private static void shade(Svg svg, List<Window> windows, double scale) {
        double from = 0;
        for (int i = 0; i < windows.size(); i++) {
            double end = windows.get(i).endSeconds();
            if (!windows.get(i).checkpoint()) {
                from = end;
            } else if (i + 1 == windows.size() || !windows.get(i + 1).checkpoint()) {
                svg.rectangle(LEFT + from * scale, TOP, (end - from) * scale, HEIGHT, SHADE);
            }
        }
    }

    private static void key(Svg svg, int x, String colour, String name) {
        svg.rectangle(x, 11, 14, 10, colour);
        svg.label(x + 18, 20, "start", name);
    }

    private static double y(double millis) {
        double power = Math.max(LOWEST_POWER, Math.min(HIGHEST_POWER, Math.log10(millis)));
        return TOP + HEIGHT * (HIGHEST_POWER - power) / (HIGHEST_POWER - LOWEST_POWER);
    }
}
