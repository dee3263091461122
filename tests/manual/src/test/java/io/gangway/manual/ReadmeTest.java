package io.gangway.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.Table;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.springframework.util.FileSystemUtils;

class ReadmeTest {
    @Test
    void theTransferIsDurable() throws IOException {
        FileSystemUtils.deleteRecursively(Path.of("bank"));
        // snippet begins
        try (Store store = Store.open(Path.of("bank"))) {
            Table<String, Long> accounts = store.table("accounts", Codecs.STRING, Codecs.LONG);
            store.put(accounts, "ada", 100L);                 // on disk when it returns
            store.update(tx -> {                              // serializable; run again on conflict
                tx.put(accounts, "ada", tx.getOrDefault(accounts, "ada", 0L) - 10);
                tx.put(accounts, "bob", tx.getOrDefault(accounts, "bob", 0L) + 10);
            });
        }
        // snippet ends
        try (Store store = Store.open(Path.of("bank"))) {
            Table<String, Long> accounts = store.table("accounts", Codecs.STRING, Codecs.LONG);
            assertThat(store.get(accounts, "ada")).isEqualTo(90);
            assertThat(store.get(accounts, "bob")).isEqualTo(10);
        }
    }
}
