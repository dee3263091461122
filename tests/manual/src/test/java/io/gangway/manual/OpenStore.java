package io.gangway.manual;

import io.gangway.Store;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The {@code store} that most snippets take for granted. */
abstract class OpenStore {
    Store store;

    @BeforeEach
    void open(@TempDir Path directory) {
        store = Store.open(directory);
    }

    @AfterEach
    void close() {
        store.close();
    }
}
