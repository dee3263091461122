package io.gangway.cli.dump;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.gangway.cli.text.Encoding;
import io.gangway.cli.text.Json;
import io.gangway.engine.admin.Admin;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** Reads the lines of a dump into a {@link Loader}, and names the line at any fault. One thread. */
public final class DumpReader {
    public static final String FORMAT = "gangway-dump";
    public static final long VERSION = 1;

    private static final int BUFFER_BYTES = 64 << 10;
    private static final Set<String> HEADER = Set.of("format", "version");
    private static final Set<String> DECLARATION = Set.of("table", "keys", "values", "unlogged");
    private static final Set<String> ENTRY = Set.of("table", "key", "value", "expires");
    private static final Set<String> SEQUENCE = Set.of("sequence", "next");

    /** RFC 3339, which also allows a space before the time, and an offset as SQL databases print it. */
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendPattern("['T'][' ']")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[XXX][X]")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private final Loader loader;
    private final Map<String, Object> fields = new HashMap<>();
    private boolean endIsDue;

    private DumpReader(Loader loader) {
        this.loader = loader;
    }

    /** The parser itself takes byte order marks, UTF-16, any line ending and blank lines. */
    public static void read(InputStream source, Loader loader) {
        long line = 1;
        try (JsonParser json = Json.FACTORY.createParser(unzipped(source))) {
            DumpReader reader = new DumpReader(loader);
            while (true) {
                try {
                    if (json.nextToken() == null) {
                        break;
                    }
                    line = json.currentTokenLocation().getLineNr();
                } catch (IOException e) {
                    line = json.currentLocation().getLineNr();
                    throw e;
                }
                reader.readFields(json);
                reader.apply();
            }
            require(!reader.endIsDue, "the dump stops here without its last line, {\"end\":true}, so it was cut short");
            require(!reader.fields.isEmpty(), "the input is empty");
        } catch (JsonProcessingException e) {
            // Jackson's message may go on to describe its own settings.
            throw badLine(
                    line,
                    "bad JSON: "
                            + e.getOriginalMessage()
                                    .replaceFirst(
                                            "(?s)( \\(start marker| \\(for \\w+ starting|: enable `|: maybe a ).*", ""),
                    e);
        } catch (IOException e) {
            throw badLine(
                    line,
                    "the input is unreadable: " + Objects.requireNonNullElse(e.getMessage(), "it was cut short"),
                    e);
        } catch (IllegalArgumentException | DateTimeException e) {
            throw badLine(line, String.valueOf(e.getMessage()), e);
        }
    }

    private static IllegalArgumentException badLine(long line, String problem, Exception cause) {
        return new IllegalArgumentException("Nothing was loaded, because of line " + line + ": " + problem, cause);
    }

    private static InputStream unzipped(InputStream source) throws IOException {
        InputStream in = new BufferedInputStream(source, BUFFER_BYTES);
        in.mark(2);
        boolean zipped = in.read() == 0x1f && in.read() == 0x8b;
        in.reset();
        return zipped ? new GZIPInputStream(in, BUFFER_BYTES) : in;
    }

    private void readFields(JsonParser json) throws IOException {
        require(json.currentToken() == JsonToken.START_OBJECT, "each line must be a JSON object");
        fields.clear();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            if (!ENTRY.contains(name)
                    && !DECLARATION.contains(name)
                    && !HEADER.contains(name)
                    && !SEQUENCE.contains(name)
                    && !name.equals("end")) {
                throw new IllegalArgumentException("a dump has no field " + Admin.quote(name));
            }
            json.nextToken();
            fields.put(name, Json.read(json));
        }
    }

    private void apply() {
        if (ENTRY.containsAll(fields.keySet())) {
            loader.put(
                    field("table", String.class), field("key", Object.class), field("value", Object.class), deadline());
        } else if (DECLARATION.containsAll(fields.keySet())) {
            boolean unlogged = fields.containsKey("unlogged") && field("unlogged", Boolean.class);
            loader.declare(new Schema(field("table", String.class), encoding("keys"), encoding("values"), unlogged));
        } else if (SEQUENCE.containsAll(fields.keySet())) {
            loader.sequence(field("sequence", String.class), field("next", Long.class));
        } else if (HEADER.containsAll(fields.keySet())) {
            require(field("format", String.class).equals(FORMAT), "this is not a Gangway dump");
            require(field("version", Long.class) == VERSION, "this version of dump needs a newer Gangway");
            require(!endIsDue, "another dump starts here, so the one before was cut short");
            endIsDue = true;
        } else {
            require(
                    fields.equals(Map.of("end", true)),
                    "it is neither an entry, a table, a sequence, a header nor the end");
            endIsDue = false;
        }
    }

    private @Nullable Instant deadline() {
        if (!fields.containsKey("expires")) {
            return null;
        }
        try {
            return TIME.parse(field("expires", String.class), Instant::from);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "the field \"expires\" must be a time with its zone, such as \"2040-01-01T00:00:00Z\"", e);
        }
    }

    private Encoding encoding(String field) {
        String name = field(field, String.class);
        return Stream.of(Encoding.values())
                .filter(encoding -> encoding.name().equalsIgnoreCase(name))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException(
                        "the codec " + Admin.quote(name) + " is none of " + Arrays.toString(Encoding.values())));
    }

    private <T> T field(String name, Class<T> type) {
        Object value = fields.get(name);
        if (value == null || !type.isInstance(value)) {
            String problem = value == null
                    ? "is missing"
                    : "must be a " + type.getSimpleName().toLowerCase(Locale.ROOT);
            throw new IllegalArgumentException("the field \"" + name + "\" " + problem);
        }
        return type.cast(value);
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new IllegalArgumentException(problem);
        }
    }
}
