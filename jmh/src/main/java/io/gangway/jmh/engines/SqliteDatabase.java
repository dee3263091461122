package io.gangway.jmh.engines;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/**
 * SQLite in WAL mode with {@code synchronous=FULL}, and a clustered table. Writers queue for one connection, which
 * beats SQLite's own sleeping and retrying. Each session reads through a connection of its own and a memory map.
 */
final class SqliteDatabase implements Database {
    private static final String SELECT = "SELECT v FROM data WHERE k = ?";

    private final Owned owned = new Owned();
    private final SQLiteConfig config = new SQLiteConfig();
    private final String url;
    private final Connection writer;
    private final PreparedStatement upsert;
    private final PreparedStatement delete;
    private final PreparedStatement selectForUpdate;

    SqliteDatabase(Path directory, Settings settings) throws SQLException {
        url = "jdbc:sqlite:" + directory.resolve("data.db").toUri();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setGetGeneratedKeys(false);
        // A negative size is in KiB.
        config.setCacheSize((int) -(settings.memoryBytes() >> 10));
        config.setPragma(SQLiteConfig.Pragma.MMAP_SIZE, Long.toString(settings.memoryBytes()));
        writer = owned.add(config.createConnection(url));
        try (Statement statement = writer.createStatement()) {
            statement.execute("CREATE TABLE IF NOT EXISTS data (k BLOB PRIMARY KEY, v BLOB) WITHOUT ROWID");
        }
        writer.setAutoCommit(false);
        upsert = writer.prepareStatement("INSERT INTO data VALUES (?, ?) ON CONFLICT DO UPDATE SET v = excluded.v");
        delete = writer.prepareStatement("DELETE FROM data WHERE k = ?");
        selectForUpdate = writer.prepareStatement(SELECT);
    }

    @Override
    public Session session() throws SQLException {
        synchronized (writer) {
            return new Client(owned.add(config.createConnection(url)));
        }
    }

    /** A small log is overwritten sooner, and its syncs then change no metadata. */
    @Override
    public void primeLog() throws SQLException {
        try (Statement statement = writer.createStatement()) {
            statement.execute("PRAGMA wal_autocheckpoint = 100");
        }
    }

    @Override
    public void close() throws Exception {
        owned.close();
    }

    private void write(byte[] key, byte[] value) throws SQLException {
        upsert.setBytes(1, key);
        upsert.setBytes(2, value);
        upsert.executeUpdate();
    }

    private static byte @Nullable [] read(PreparedStatement select, byte[] key) throws SQLException {
        select.setBytes(1, key);
        try (ResultSet row = select.executeQuery()) {
            return row.next() ? row.getBytes(1) : null;
        }
    }

    private final class Client implements Session {
        private final PreparedStatement select;
        private final PreparedStatement selectRange;

        Client(Connection reader) throws SQLException {
            select = reader.prepareStatement(SELECT);
            selectRange = reader.prepareStatement("SELECT k, v FROM data WHERE k >= ? ORDER BY k");
        }

        @Override
        public void putAll(List<Map.Entry<byte[], byte[]>> entries) throws SQLException {
            synchronized (writer) {
                for (Map.Entry<byte[], byte[]> entry : entries) {
                    write(entry.getKey(), entry.getValue());
                }
                writer.commit();
            }
        }

        @Override
        public void delete(byte[] key) throws SQLException {
            synchronized (writer) {
                delete.setBytes(1, key);
                delete.executeUpdate();
                writer.commit();
            }
        }

        @Override
        public byte @Nullable [] get(byte[] key) throws SQLException {
            return read(select, key);
        }

        @Override
        public void scan(byte[] from, int limit, BiConsumer<byte[], byte[]> visitor) throws SQLException {
            selectRange.setBytes(1, from);
            try (ResultSet rows = selectRange.executeQuery()) {
                for (int i = 0; i < limit && rows.next(); i++) {
                    visitor.accept(rows.getBytes(1), rows.getBytes(2));
                }
            }
        }

        @Override
        public void update(byte[][] keys, UnaryOperator<byte[][]> change) throws SQLException {
            synchronized (writer) {
                byte[][] values = new byte[keys.length][];
                for (int i = 0; i < keys.length; i++) {
                    values[i] = read(selectForUpdate, keys[i]);
                }
                values = change.apply(values);
                for (int i = 0; i < keys.length; i++) {
                    write(keys[i], values[i]);
                }
                writer.commit();
            }
        }
    }
}
