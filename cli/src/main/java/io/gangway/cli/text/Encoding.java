package io.gangway.cli.text;

import com.fasterxml.jackson.core.JsonParser;
import io.gangway.Codec;
import io.gangway.Codecs;
import io.gangway.Tuple;
import io.gangway.engine.admin.Admin;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** A table's codec, in the order of the catalog's numbers, and how its bytes look in JSON and on a command line. */
public enum Encoding {
    /** Stands for raw bytes, and for any codec of a user's own. */
    BYTES,
    STRING,
    LONG,
    INT,
    UUID,
    TUPLE;

    /** Longer text goes as base64, which is read back with a fraction of the memory. */
    private static final int MAX_READABLE_BYTES = 1 << 20;

    private static final int MAX_SHOWN_CHARS = 60;

    public static Encoding withId(int id) {
        return id > 0 && id < values().length ? values()[id] : BYTES;
    }

    public Codec<?> codec() {
        return switch (this) {
            case BYTES -> Codecs.BYTES;
            case STRING -> Codecs.STRING;
            case LONG -> Codecs.LONG;
            case INT -> Codecs.INT;
            case UUID -> Codecs.UUID;
            case TUPLE -> Codecs.TUPLE;
        };
    }

    /** Returns a readable value for {@link Json} if that gives the same bytes back, and otherwise the bytes. */
    public Object toJson(byte[] stored) {
        if (stored.length > MAX_READABLE_BYTES || (this == BYTES && hasControls(stored))) {
            return stored;
        }
        try {
            Object readable = switch (this) {
                case BYTES, STRING -> Codecs.STRING.decode(stored);
                case LONG -> Codecs.LONG.decode(stored);
                case INT -> Long.valueOf(Codecs.INT.decode(stored));
                case UUID -> Codecs.UUID.decode(stored).toString();
                case TUPLE -> parts(Codecs.TUPLE.decode(stored));
            };
            return Arrays.equals(fromJson(readable), stored) ? readable : stored;
        } catch (IllegalArgumentException e) {
            // Any table takes raw bytes.
            return stored;
        }
    }

    private static boolean hasControls(byte[] bytes) {
        for (byte b : bytes) {
            if (b >= 0 && b < ' ' && b != '\n' && b != '\t') {
                return true;
            }
        }
        return false;
    }

    private static List<Object> parts(Tuple tuple) {
        return IntStream.range(0, tuple.size()).mapToObj(tuple::get).toList();
    }

    public byte[] fromJson(Object json) {
        if (json instanceof byte[] bytes) {
            return bytes;
        } else if (json instanceof String text && (this == BYTES || this == STRING)) {
            return Codecs.STRING.encode(text);
        } else if (json instanceof Long number && this == LONG) {
            return Codecs.LONG.encode(number);
        } else if (json instanceof Long number && this == INT && number == number.intValue()) {
            return Codecs.INT.encode(number.intValue());
        } else if (json instanceof String text && this == UUID) {
            return Codecs.UUID.encode(uuid(text));
        } else if (json instanceof List<?> parts && this == TUPLE) {
            return Codecs.TUPLE.encode(Tuple.of(parts.toArray()));
        }
        throw unfit(Json.text(json));
    }

    /** Reads a key from the command line, where text needs no quotes. */
    public byte[] parse(String argument) {
        if (argument.indexOf(0xFFFD) >= 0) {
            throw new IllegalArgumentException("The key was garbled on its way in; use a UTF-8 locale, or --hex");
        }
        if (this == BYTES || this == STRING || this == UUID) {
            return fromJson(argument);
        }
        try (JsonParser json = Json.FACTORY.createParser(argument)) {
            Object value = json.nextToken() == null ? argument : Json.read(json);
            return fromJson(json.nextToken() == null ? value : argument);
        } catch (IOException e) {
            throw unfit(Admin.quote(argument));
        }
    }

    /** Parses a UUID more strictly than the JDK, which takes {@code 1-1-1-1-1}. */
    static java.util.UUID uuid(String text) {
        if (!text.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
            throw UUID.unfit(Admin.quote(text));
        }
        return java.util.UUID.fromString(text);
    }

    private IllegalArgumentException unfit(String shown) {
        String wanted = switch (this) {
            case BYTES, STRING -> "text";
            case LONG -> "a whole number of 64 bits";
            case INT -> "a whole number of 32 bits";
            case UUID -> "32 hex digits in five groups";
            case TUPLE -> "a JSON array such as [\"a\",1]";
        };
        String start = shown.length() > MAX_SHOWN_CHARS ? shown.substring(0, MAX_SHOWN_CHARS) + "..." : shown;
        return new IllegalArgumentException(start + " does not fit the codec " + this + ", which takes " + wanted);
    }
}
