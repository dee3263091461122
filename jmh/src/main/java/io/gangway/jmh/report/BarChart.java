package io.gangway.jmh.report;

import io.gangway.jmh.report.Results.Row;
import java.util.List;

/** Draws one figure as bars from zero, with a whisker over the range of the samples. Each group has its own scale. */
public final class BarChart {
    private static final int LEFT = 170;
    private static final int LONGEST = 480;
    private static final int STEP = 20;

    private BarChart() {}

    public static String draw(String title, Results results, String figure) {
        List<Row> rows = results.rows().stream()
                .filter(row -> results.sorted(row, figure).length > 0)
                .toList();
        List<String> groups = rows.stream().map(Row::group).distinct().toList();
        Svg svg = new Svg(LEFT + LONGEST + 90, STEP * (2 + groups.size() + rows.size()));
        svg.label(10, STEP, "start", title + ": " + figure);
        int y = STEP;
        for (String group : groups) {
            y += STEP;
            svg.label(LEFT, y, "start", group);
            List<Row> members =
                    rows.stream().filter(row -> row.group().equals(group)).toList();
            double most = members.stream()
                    .mapToDouble(row -> largest(results, row, figure))
                    .max()
                    .orElseThrow();
            double scale = most > 0 ? LONGEST / most : 0;
            for (Row row : members) {
                y += STEP;
                double median = results.median(row, figure);
                double end = LEFT + scale * largest(results, row, figure);
                svg.label(LEFT - 8, y, "end", row.subject());
                svg.rectangle(LEFT, y - 12, scale * median, 15, row == members.get(0) ? Svg.ACCENT : Svg.MUTED);
                svg.line("black", LEFT + scale * results.sorted(row, figure)[0], y - 4.5, end, y - 4.5);
                svg.label(end + 6, y, "start", Results.number(median));
            }
        }
        return svg.toString();
    }

    private static double largest(Results results, Row row, String figure) {
        double[] samples = results.sorted(row, figure);
        return samples[samples.length - 1];
    }
}
