package io.gangway.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import io.gangway.engine.admin.Admin;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * JSON as the tool reads and writes it. What JSON has no type for is an object of one field: {@code {"base64": ...}},
 * {@code {"uuid": ...}} or {@code {"instant": ...}}.
 */
public final class Json {
    private static final int MAX_TEXT_CHARS = 64 << 20;

    public static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .characterEscapes(new Escapes())
            .rootValueSeparator("")
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET, StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(MAX_TEXT_CHARS)
                    .maxNestingDepth(8)
                    .build())
            .build();

    /** Also escapes DEL, the C1 controls and the marks that reverse text, which JSON would let through. */
    private static final class Escapes extends CharacterEscapes {
        private static final long serialVersionUID = 1;

        @Override
        public int[] getEscapeCodesForAscii() {
            int[] codes = standardAsciiEscapesForJSON();
            codes[0x7f] = ESCAPE_STANDARD;
            return codes;
        }

        @Override
        public @Nullable SerializableString getEscapeSequence(int c) {
            return Terminal.isUnsafe(c) ? new SerializedString("\\u%04x".formatted(c)) : null;
        }
    }

    private Json() {}

    /** Writes a value as one line. */
    public static void line(OutputStream out, Object value) throws IOException {
        try (JsonGenerator json = FACTORY.createGenerator(out)) {
            write(json, value);
            json.writeRaw('\n');
        }
    }

    public static String text(Object value) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (JsonGenerator json = FACTORY.createGenerator(out)) {
            write(json, value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toString(UTF_8);
    }

    private static void write(JsonGenerator json, @Nullable Object value) throws IOException {
        if (value instanceof Fields fields) {
            json.writeStartObject();
            for (Map.Entry<String, @Nullable Object> field : fields.entries()) {
                json.writeFieldName(field.getKey());
                write(json, field.getValue());
            }
            json.writeEndObject();
        } else if (value instanceof List<?> list) {
            json.writeStartArray();
            for (Object element : list) {
                write(json, element);
            }
            json.writeEndArray();
        } else if (value instanceof byte[] bytes) {
            json.writeStartObject();
            json.writeBinaryField("base64", bytes);
            json.writeEndObject();
        } else if (value instanceof UUID || value instanceof Instant) {
            write(json, new Fields().with(value instanceof UUID ? "uuid" : "instant", value.toString()));
        } else {
            json.writeObject(value);
        }
    }

    /** Reads the value at the parser's token, which is one that a key or a value can be. */
    public static Object read(JsonParser json) throws IOException {
        return switch (json.currentToken()) {
            case VALUE_STRING -> json.getText();
            case VALUE_NUMBER_INT -> json.getLongValue();
            case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
            case START_ARRAY -> readList(json);
            case START_OBJECT -> readTagged(json);
            default -> throw new IllegalArgumentException(json.getText() + " is neither text nor a whole number");
        };
    }

    private static List<Object> readList(JsonParser json) throws IOException {
        List<Object> list = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            if (list.size() == Admin.MAX_KEY_BYTES * 1024) {
                throw new IllegalArgumentException("an array has too many parts");
            }
            list.add(read(json));
        }
        return list;
    }

    private static Object readTagged(JsonParser json) throws IOException {
        String tag = String.valueOf(json.nextFieldName());
        Object value = json.nextToken() != JsonToken.VALUE_STRING
                ? null
                : switch (tag) {
                    case "base64" -> json.getBinaryValue();
                    case "uuid" -> Encoding.uuid(json.getText());
                    case "instant" -> Instant.parse(json.getText());
                    default -> null;
                };
        if (value == null || json.nextToken() != JsonToken.END_OBJECT) {
            throw new IllegalArgumentException("an object must have one text field: base64, uuid or instant. To"
                    + " store JSON itself, give it as a string: \"value\":\"{\\\"a\\\":1}\";"
                    + " jq -c 'if has(\"value\") then .value |= tojson else . end' does that");
        }
        return value;
    }
}
