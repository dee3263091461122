package io.gangway;

import io.gangway.io.Text;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * The encoding of a tuple: its parts in turn, each a tag and a body. No part's encoding is a prefix of another's.
 *
 * <pre>
 * 0x10, 0x11  false, true
 * 0x20        Long, as its codec
 * 0x30        Instant: seconds as a Long, then u32 nanoseconds
 * 0x40        UUID, as its codec
 * 0x50        String: UTF-8, then as bytes
 * 0x60        bytes: each 00 written as 00 FF, and then 00 00
 * </pre>
 */
final class TupleEncoding {
    private static final int FALSE = 0x10;
    private static final int TRUE = 0x11;
    private static final int LONG = 0x20;
    private static final int INSTANT = 0x30;
    private static final int ID = 0x40;
    private static final int STRING = 0x50;
    private static final int BYTES = 0x60;

    private TupleEncoding() {}

    static byte[] encode(List<Object> parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (Object part : parts) {
            if (part instanceof String text) {
                writeEscaped(out, STRING, Encodings.utf8(text));
            } else if (part instanceof Long number) {
                write(out, LONG, Encodings.ofLong(number));
            } else if (part instanceof byte[] bytes) {
                writeEscaped(out, BYTES, bytes);
            } else if (part instanceof UUID id) {
                write(out, ID, Encodings.ofUuid(id));
            } else if (part instanceof Instant instant) {
                write(out, INSTANT, Encodings.ofLong(instant.getEpochSecond()));
                out.writeBytes(ByteBuffer.allocate(Integer.BYTES)
                        .putInt(instant.getNano())
                        .array());
            } else if (part instanceof Boolean flag) {
                out.write(flag ? TRUE : FALSE);
            } else {
                throw new IllegalArgumentException("A tuple cannot hold a "
                        + part.getClass().getName() + "; use String, Long, Integer, byte[], UUID, Instant or Boolean");
            }
        }
        return out.toByteArray();
    }

    private static void write(ByteArrayOutputStream out, int tag, byte[] body) {
        out.write(tag);
        out.writeBytes(body);
    }

    private static void writeEscaped(ByteArrayOutputStream out, int tag, byte[] body) {
        out.write(tag);
        int from = 0;
        for (int i = 0; i < body.length; i++) {
            if (body[i] == 0) {
                out.write(body, from, i + 1 - from);
                out.write(0xFF);
                from = i + 1;
            }
        }
        out.write(body, from, body.length - from);
        out.write(new byte[2], 0, 2);
    }

    static List<Object> decode(byte[] encoded) {
        ByteBuffer in = ByteBuffer.wrap(encoded);
        List<Object> parts = new ArrayList<>();
        try {
            while (in.hasRemaining()) {
                parts.add(readPart(in));
            }
            return parts;
        } catch (BufferUnderflowException | DateTimeException | IllegalArgumentException e) {
            throw new IllegalArgumentException("The bytes are not a tuple: " + Text.bytes(encoded), e);
        }
    }

    private static Object readPart(ByteBuffer in) {
        return switch (in.get()) {
            case FALSE -> false;
            case TRUE -> true;
            case LONG -> in.getLong() ^ Long.MIN_VALUE;
            case INSTANT ->
                Instant.ofEpochSecond(in.getLong() ^ Long.MIN_VALUE).with(ChronoField.NANO_OF_SECOND, in.getInt());
            case ID -> new UUID(in.getLong(), in.getLong());
            case STRING -> Encodings.text(readEscaped(in));
            case BYTES -> readEscaped(in);
            default -> throw new IllegalArgumentException("unknown tag");
        };
    }

    private static byte[] readEscaped(ByteBuffer in) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        while (true) {
            byte next = in.get();
            if (next == 0) {
                byte marker = in.get();
                if (marker == 0) {
                    return body.toByteArray();
                }
                if (marker != -1) {
                    throw new IllegalArgumentException("unknown escape");
                }
            }
            body.write(next);
        }
    }
}
