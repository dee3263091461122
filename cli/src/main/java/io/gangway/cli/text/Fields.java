package io.gangway.cli.text;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Named values in order: a JSON object, or the lines and tables that say the same to a person. One thread. */
public final class Fields {
    private static final String BYTES = "Bytes";

    private final Map<String, @Nullable Object> values = new LinkedHashMap<>();

    /** Adds a value. A name ends in its unit; a list of {@code Fields} is shown as a table. */
    public Fields with(String name, @Nullable Object value) {
        values.put(name, value);
        return this;
    }

    public Set<Map.Entry<String, @Nullable Object>> entries() {
        return values.entrySet();
    }

    public void print(Terminal terminal) throws IOException {
        List<List<String>> plain = new ArrayList<>();
        for (Map.Entry<String, @Nullable Object> field : entries()) {
            Object value = field.getValue();
            if (!(value instanceof List<?> list) || list.isEmpty()) {
                plain.add(List.of(label(field.getKey()), cell(field.getKey(), value)));
            }
        }
        align(terminal, "", plain);
        for (Map.Entry<String, @Nullable Object> field : entries()) {
            if (field.getValue() instanceof List<?> list && !list.isEmpty()) {
                terminal.line("");
                terminal.line(label(field.getKey()) + ":");
                align(terminal, "  ", table(list));
            }
        }
    }

    private static List<List<String>> table(List<?> list) {
        List<List<String>> rows = new ArrayList<>();
        if (list.get(0) instanceof Fields first) {
            rows.add(first.values.keySet().stream().map(Fields::label).toList());
        }
        for (Object row : list) {
            List<String> cells = new ArrayList<>();
            if (row instanceof Fields fields) {
                fields.values.forEach((name, value) -> cells.add(cell(name, value)));
            } else {
                cells.add(row.toString());
            }
            rows.add(cells);
        }
        return rows;
    }

    private static void align(Terminal terminal, String indent, List<List<String>> rows) throws IOException {
        int[] widths = new int[rows.isEmpty() ? 0 : rows.get(0).size()];
        rows.forEach(row ->
                Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder(indent);
            for (int i = 0; i < widths.length; i++) {
                line.append(row.get(i)).append(" ".repeat(widths[i] - row.get(i).length() + 2));
            }
            terminal.line(line.toString().stripTrailing());
        }
    }

    private static String label(String name) {
        return name.replace(BYTES, "")
                .replace("PerSecond", "/s")
                .replace("Millis", " ms")
                .replaceAll("(?=[A-Z])", " ")
                .toLowerCase(Locale.ROOT);
    }

    private static String cell(String name, @Nullable Object value) {
        if (value == null) {
            return "-";
        }
        if (value instanceof Long bytes && name.contains(BYTES)) {
            return Units.bytes(bytes);
        }
        if (value instanceof List<?> list && list.isEmpty()) {
            return "none";
        }
        return value instanceof String text ? text : Json.text(value);
    }
}
