package io.gangway.jmh.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The samples of one measurement. A row is a subject, such as an engine, within a group, such as a thread count. A
 * column is a figure. Everything keeps the order in which it was first added. Not thread-safe.
 */
public final class Results {
    /** One line of the table. */
    public record Row(String group, String subject) {
        /** Says whether the subject is another engine, and not Gangway or the bare disk. */
        public boolean isPeer() {
            return !subject.startsWith("gangway") && !subject.equals("bare");
        }
    }

    private final Map<Row, Map<String, List<Double>>> samples = new LinkedHashMap<>();
    private final List<String> compared;

    /** Starts a table in which some figures are also given as a ratio to their group's first subject. */
    public Results(List<String> compared) {
        this.compared = List.copyOf(compared);
    }

    public void add(Row row, Map<String, Double> figures) {
        Map<String, List<Double>> columns = samples.computeIfAbsent(row, unused -> new LinkedHashMap<>());
        figures.forEach((name, value) ->
                columns.computeIfAbsent(name, unused -> new ArrayList<>()).add(value));
    }

    public List<Row> rows() {
        return List.copyOf(samples.keySet());
    }

    public List<String> compared() {
        return compared;
    }

    /** Returns a figure's samples, smallest first. */
    public double[] sorted(Row row, String figure) {
        return samples.getOrDefault(row, Map.of()).getOrDefault(figure, List.of()).stream()
                .mapToDouble(Double::doubleValue)
                .sorted()
                .toArray();
    }

    /** Returns a figure's median, or NaN if it was not measured. */
    public double median(Row row, String figure) {
        double[] values = sorted(row, figure);
        return values.length == 0 ? Double.NaN : (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
    }

    /** Returns the peer with the highest median in a group. */
    public Row bestPeer(String group, String figure) {
        return rows().stream()
                .filter(row -> row.isPeer() && row.group.equals(group))
                .max(Comparator.comparingDouble(row -> median(row, figure)))
                .orElseThrow();
    }

    /** Returns the table. A cell is a median, and half the range of its samples as a share of that. */
    public String markdown() {
        List<String> figures = samples.values().stream()
                .flatMap(row -> row.keySet().stream())
                .distinct()
                .toList();
        boolean grouped = rows().stream().anyMatch(row -> !row.group.isEmpty());
        List<String> labels = grouped ? List.of("case", "subject") : List.of("subject");
        List<String> ratios = rows().stream().allMatch(row -> row.equals(firstOf(row))) ? List.of() : compared;
        StringBuilder table = new StringBuilder()
                .append(line(Stream.of(
                                labels.stream(),
                                figures.stream(),
                                ratios.stream().map(name -> name + ": first / this"))
                        .flatMap(names -> names)
                        .toList()))
                .append("|---".repeat(labels.size()))
                .append("|--:".repeat(figures.size() + ratios.size()))
                .append("|\n");
        for (Row row : rows()) {
            List<String> cells = new ArrayList<>(grouped ? List.of(row.group, row.subject) : List.of(row.subject));
            figures.forEach(figure -> cells.add(cell(row, figure)));
            Row first = firstOf(row);
            ratios.forEach(
                    figure -> cells.add(row.equals(first) ? "" : number(median(first, figure) / median(row, figure))));
            table.append(line(cells));
        }
        return table.toString();
    }

    private Row firstOf(Row row) {
        return rows().stream()
                .filter(other -> other.group.equals(row.group))
                .findFirst()
                .orElseThrow();
    }

    private String cell(Row row, String figure) {
        double[] values = sorted(row, figure);
        double median = median(row, figure);
        if (values.length < 2 || median == 0) {
            return number(median);
        }
        return number(median) + " +/-" + Math.round(50 * (values[values.length - 1] - values[0]) / median) + "%";
    }

    /** Returns one line of a Markdown table. */
    public static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }

    /** Formats a number to three digits, or whole if it has more. One that is not finite is blank. */
    public static String number(double value) {
        if (!Double.isFinite(value)) {
            return "";
        }
        return Math.abs(value) >= 100
                ? String.format(Locale.ROOT, "%,.0f", value)
                : BigDecimal.valueOf(value)
                        .round(new MathContext(3))
                        .stripTrailingZeros()
                        .toPlainString();
    }
}
