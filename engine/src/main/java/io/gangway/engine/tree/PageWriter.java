package io.gangway.engine.tree;

import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.Pointer;
import io.gangway.io.Disk;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Makes the bytes of a {@link Page}: from entries, or by patching the copy of an older one. */
final class PageWriter {
    private PageWriter() {}

    /** Returns the size of a page, given the sum of {@link Entry#bytes}. */
    static int sizeOf(int count, int entryBytes, int prefix, long run) {
        return Page.prefixOffset(0) + (run == Tree.NO_RUN ? 0 : Long.BYTES) + entryBytes - (count - 1) * prefix;
    }

    /** Returns a page of entries, whose keys must rise. */
    static byte[] encode(List<Entry> entries, int level, long run, long generation) {
        int count = entries.size();
        byte[] last = entries.get(count - 1).key();
        // A branch does not use its first key, and stores the bare prefix in its place.
        int prefix =
                Keys.commonPrefix(entries.get(level > 0 && count > 1 ? 1 : 0).key(), last);
        int entryBytes = level > 0 ? prefix - entries.get(0).key().length : 0;
        for (Entry entry : entries) {
            entryBytes += entry.bytes();
        }
        int blocks = Pointer.blocksFor(sizeOf(count, entryBytes, prefix, run));
        byte[] page = new byte[blocks * Disk.BLOCK_BYTES];
        putU16(page, Page.COUNT, count);
        putU16(page, Page.PREFIX_LENGTH, prefix);
        page[Page.LEVEL] = (byte) (run == Tree.NO_RUN ? level : level | Page.RUN_FLAG);
        page[Page.BLOCKS] = (byte) blocks;
        System.arraycopy(last, 0, page, Page.prefixOffset(count), prefix);
        int at = Page.prefixOffset(count) + prefix;
        if (run != Tree.NO_RUN) {
            ByteBuffer.wrap(page).order(ByteOrder.LITTLE_ENDIAN).putLong(at, run);
            at += Long.BYTES;
        }
        for (int i = 0; i < count; i++) {
            byte[] key = level > 0 && i == 0
                    ? Arrays.copyOf(last, prefix)
                    : entries.get(i).key();
            putU32(page, Page.headOffset(i), Keys.word(key, prefix, key.length));
            putU16(page, Page.offsetOfOffset(count, i), at);
            at = putEntry(page, at, key, prefix, entries.get(i));
        }
        putU16(page, Page.offsetOfOffset(count, count), at);
        return stamp(page, generation);
    }

    /** Returns where the next entry goes. */
    private static int putEntry(byte[] page, int at, byte[] key, int prefix, Entry entry) {
        Pointer pointer = entry.pointer();
        int suffix = key.length - prefix;
        int payload = at + Character.BYTES + suffix;
        byte[] source = entry.source();
        boolean marked = source == null || entry.deadline() != Deadline.NONE;
        putU16(page, at, suffix | (pointer == null ? 0 : Page.POINTER_FLAG) | (marked ? Page.MARK_FLAG : 0));
        System.arraycopy(key, prefix, page, at + Character.BYTES, suffix);
        if (source == null) {
            return payload;
        }
        if (marked) {
            Deadline.write(page, payload, entry.deadline());
            payload += Deadline.BYTES;
        }
        if (pointer == null) {
            System.arraycopy(source, entry.offset(), page, payload, entry.length());
        } else {
            pointer.write(ByteBuffer.wrap(page).order(ByteOrder.LITTLE_ENDIAN), payload);
        }
        return payload + entry.length();
    }

    /** Replaces a key's value in the copy of a leaf, and says false unless that holds one of the same length. */
    static boolean overwrite(Page leaf, byte[] key, ByteBuffer value) {
        int index = leaf.search(key, 0);
        if (index < 0
                || leaf.holdsPointer(index)
                || leaf.isMarked(index)
                || leaf.payloadEnd(index) - leaf.payloadStart(index) != value.remaining()) {
            return false;
        }
        value.get(value.position(), leaf.array(), leaf.payloadStart(index), value.remaining());
        return true;
    }

    /** Sets the generation of a page that is otherwise complete, and then its checksum. */
    static byte[] stamp(byte[] page, long generation) {
        putU16(page, Page.GENERATION, (int) generation);
        putU32(page, Page.GENERATION + Character.BYTES, (int) (generation >>> Character.SIZE));
        putU32(page, Page.CHECKSUM, Pointer.selfChecksumOf(page));
        return page;
    }

    private static void putU32(byte[] page, int at, int value) {
        putU16(page, at, value);
        putU16(page, at + Character.BYTES, value >>> Character.SIZE);
    }

    private static void putU16(byte[] page, int at, int value) {
        page[at] = (byte) value;
        page[at + 1] = (byte) (value >>> Byte.SIZE);
    }
}
