package io.gangway.engine.tree;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Source;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One published tree. Immutable and thread-safe; its pages stay readable only while its generation is pinned.
 *
 * @param top the top page, or null if the tree is empty
 */
public record Tree(PageReader reader, @Nullable Pointer top, int height) {
    public static Tree of(PageReader reader, Manifest manifest) {
        return new Tree(reader, manifest.top(), manifest.height());
    }

    public byte @Nullable [] get(byte[] key) {
        Pointer page = top;
        for (int level = height - 1; page != null && level > 0; level--) {
            page = reader.inspect(page, key, Tree::child);
        }
        Object found = page == null ? null : reader.inspect(page, key, Tree::valueOrPointer);
        return found instanceof Pointer extent ? reader.read(extent) : (byte[]) found;
    }

    public Source scan(KeyRange range, Direction direction) {
        return new TreeSource(this, direction.end(range), direction);
    }

    private static Pointer child(ByteBuffer memory, int page, byte[] key) {
        return Page.pointer(memory, page, Page.childIndex(memory, page, key, Direction.FORWARD));
    }

    private static @Nullable Object valueOrPointer(ByteBuffer memory, int page, byte[] key) {
        int index = Page.search(memory, page, key, 0);
        if (index < 0) {
            return null;
        }
        return Page.holdsPointer(memory, page, index)
                ? Page.pointer(memory, page, index)
                : Page.value(memory, page, index);
    }
}
