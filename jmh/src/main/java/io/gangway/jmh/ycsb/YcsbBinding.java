package io.gangway.jmh.ycsb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gangway.jmh.engines.Database;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.Session;
import io.gangway.jmh.engines.Settings;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.Vector;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;

/**
 * YCSB on any {@link Engine}, with one table and every write durable. A record is one value, and an update is a read
 * and a put with no transaction around them. One instance for each thread.
 *
 * <p>Under YCSB's own client, the properties {@code engine} and {@code directory} choose the database.
 */
public final class YcsbBinding extends DB {
    /** The database of YCSB's client threads, and their number. Guarded by the class. */
    private static @Nullable Database shared;

    private static int clients;

    private @Nullable Session session;
    private long failures;

    /** For YCSB's client, which then calls {@link #init}. */
    public YcsbBinding() {}

    public YcsbBinding(Session session) {
        this.session = session;
    }

    @Override
    public void init() throws DBException {
        synchronized (YcsbBinding.class) {
            try {
                if (shared == null) {
                    String directory =
                            Objects.requireNonNull(getProperties().getProperty("directory"), "Set -p directory=DIR");
                    shared = Engine.named(getProperties().getProperty("engine", "gangway"))
                            .open(Path.of(directory), Settings.DEFAULT);
                }
                session = shared.session();
                clients++;
            } catch (Exception e) {
                throw new DBException(e);
            }
        }
    }

    @Override
    public void cleanup() throws DBException {
        synchronized (YcsbBinding.class) {
            try {
                if (--clients == 0 && shared != null) {
                    shared.close();
                    shared = null;
                }
            } catch (Exception e) {
                throw new DBException(e);
            }
        }
    }

    /** Returns how many calls did not succeed. YCSB's workloads ignore that. */
    public long failures() {
        return failures;
    }

    @Override
    public Status read(String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        return attempt(() -> {
            byte[] record = session().get(key.getBytes(UTF_8));
            if (record != null) {
                result.putAll(decode(record, fields));
            }
            return record != null;
        });
    }

    @Override
    @SuppressWarnings({"JdkObsolete", "NonApiType"}) // YCSB's signature.
    public Status scan(
            String table,
            String from,
            int count,
            @Nullable Set<String> fields,
            Vector<HashMap<String, ByteIterator>> result) {
        return attempt(() -> {
            session().scan(from.getBytes(UTF_8), count, (key, record) -> result.add(decode(record, fields)));
            return true;
        });
    }

    @Override
    public Status update(String table, String key, Map<String, ByteIterator> values) {
        Map<String, ByteIterator> record = new HashMap<>();
        Status status = read(table, key, null, record);
        record.putAll(values);
        return status.isOk() ? insert(table, key, record) : status;
    }

    @Override
    public Status insert(String table, String key, Map<String, ByteIterator> values) {
        return attempt(() -> {
            session().put(key.getBytes(UTF_8), encode(values));
            return true;
        });
    }

    @Override
    public Status delete(String table, String key) {
        return attempt(() -> {
            session().delete(key.getBytes(UTF_8));
            return true;
        });
    }

    private Session session() {
        return Objects.requireNonNull(session, "init was not called");
    }

    private Status attempt(Callable<Boolean> found) {
        Status status;
        try {
            status = found.call() ? Status.OK : Status.NOT_FOUND;
        } catch (Exception e) {
            System.getLogger(YcsbBinding.class.getName()).log(System.Logger.Level.ERROR, "A call failed", e);
            status = Status.ERROR;
        }
        failures += status.isOk() ? 0 : 1;
        return status;
    }

    /** A record is its fields' names and values, each after its length. */
    private static byte[] encode(Map<String, ByteIterator> fields) {
        byte[][] parts = new byte[2 * fields.size()][];
        int count = 0;
        int bytes = parts.length * Integer.BYTES;
        for (Map.Entry<String, ByteIterator> field : fields.entrySet()) {
            parts[count] = field.getKey().getBytes(UTF_8);
            parts[count + 1] = field.getValue().toArray();
            bytes += parts[count].length + parts[count + 1].length;
            count += 2;
        }
        ByteBuffer record = ByteBuffer.allocate(bytes);
        for (byte[] part : parts) {
            record.putInt(part.length).put(part);
        }
        return record.array();
    }

    @SuppressWarnings("NonApiType") // YCSB's scan wants this type.
    private static HashMap<String, ByteIterator> decode(byte[] record, @Nullable Set<String> wanted) {
        HashMap<String, ByteIterator> fields = new HashMap<>();
        ByteBuffer lengths = ByteBuffer.wrap(record);
        for (int at = 0; at < record.length; ) {
            int nameBytes = lengths.getInt(at);
            String name = new String(record, at + Integer.BYTES, nameBytes, UTF_8);
            at += 2 * Integer.BYTES + nameBytes;
            int valueBytes = lengths.getInt(at - Integer.BYTES);
            if (wanted == null || wanted.contains(name)) {
                fields.put(name, new ByteArrayByteIterator(record, at, valueBytes));
            }
            at += valueBytes;
        }
        return fields;
    }
}
