package io.gangway.engine.batch;

import io.gangway.wal.core.Payload;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Iterator;

/** A record that the log gathers from many pieces as it writes it. It can be read once, by one thread at a time. */
final class GatheredPayload implements Payload {
    private final int length;
    private final Iterator<Iterable<ByteBuffer>> parts;
    private Iterator<ByteBuffer> pieces = Collections.emptyIterator();
    private ByteBuffer piece = ByteBuffer.allocate(0);
    private int copied;

    GatheredPayload(int length, Iterator<Iterable<ByteBuffer>> parts) {
        this.length = length;
        this.parts = parts;
    }

    @Override
    public int length() {
        return length;
    }

    @Override
    public void copyTo(ByteBuffer target, int offset, int count) {
        if (offset != copied) {
            throw new IllegalStateException("Byte " + offset + " of a record was asked for after byte " + copied);
        }
        while (copied < offset + count) {
            if (piece.hasRemaining()) {
                int size = Math.min(offset + count - copied, piece.remaining());
                target.put(piece.array(), piece.arrayOffset() + piece.position(), size);
                piece.position(piece.position() + size);
                copied += size;
            } else if (pieces.hasNext()) {
                piece = pieces.next();
            } else {
                pieces = parts.next().iterator();
            }
        }
    }
}
