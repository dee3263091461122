package io.gangway.cluster.ratis;

import io.gangway.CorruptionException;
import io.gangway.StoreException;
import io.gangway.io.Environment;
import io.gangway.io.Text;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/**
 * Who a node is, as the file {@code raft/member} has it. Thread-safe, with one change at a time. Each change is durable
 * before the node acts on it.
 */
final class Membership {
    private static final String VERSION = "1";

    /** How far a node has come into its cluster. */
    enum Stage {
        NEW,
        /** It has found a cluster, and has made it no promise. Its store may be a copy from there. */
        JOINING,
        /** It has drawn the cluster's id, and is its only member. */
        FOUNDING,
        /** It has a log of that cluster's, and asks to be added. */
        APPLYING,
        MEMBER
    }

    private record State(Stage stage, @Nullable UUID cluster) {}

    private final Path storage;
    private final String address;
    private final UUID id;
    private final long incarnation;
    private volatile State state;

    private Membership(Path storage, String address, UUID id, long incarnation, State state) {
        this.storage = storage;
        this.address = address;
        this.id = id;
        this.incarnation = incarnation;
        this.state = state;
    }

    /** Returns the directory within a node's that holds this file and Ratis's. */
    static Path storageIn(Path directory) {
        return directory.resolve("raft");
    }

    /**
     * Reads the file, or makes up a new member if there is none, and writes nothing. The incarnation follows the clock
     * where it can, so that even a directory which was restored from a snapshot does not use one again.
     */
    static Membership read(Path directory, String address) throws IOException {
        Path storage = storageIn(directory);
        Properties stored = new Properties();
        try (InputStream in = Files.newInputStream(fileIn(storage))) {
            stored.load(in);
            if (!VERSION.equals(stored.getProperty("version", VERSION))) {
                throw new StoreException(Text.quote(fileIn(storage)) + " needs a newer Gangway");
            }
            String cluster = required(stored, "cluster");
            State state = new State(
                    Stage.valueOf(required(stored, "stage")), cluster.isEmpty() ? null : UUID.fromString(cluster));
            if (state.stage != Stage.NEW && !required(stored, "address").equals(address)) {
                throw new StoreException(
                        Text.quote(directory) + " belongs to the node at " + Text.quote(required(stored, "address"))
                                + ", not " + address + "; give a node at a new address an empty directory");
            }
            long incarnation =
                    Math.max(Long.parseLong(required(stored, "incarnation")) + 1, System.currentTimeMillis());
            return new Membership(storage, address, UUID.fromString(required(stored, "id")), incarnation, state);
        } catch (NoSuchFileException absent) {
            return new Membership(
                    storage, address, UUID.randomUUID(), System.currentTimeMillis(), new State(Stage.NEW, null));
        } catch (IllegalArgumentException e) {
            throw damage(fileIn(storage), "is damaged", e);
        }
    }

    private static String required(Properties stored, String name) {
        String value = stored.getProperty(name);
        if (value == null) {
            throw new IllegalArgumentException("It lacks " + name);
        }
        return value;
    }

    /** Returns the exception for a node that no longer knows what it has promised. */
    static CorruptionException damage(Path file, String problem, @Nullable Throwable cause) {
        return new CorruptionException(
                Text.quote(file) + " " + problem + ". If the other nodes have a majority, empty this"
                        + " node's directory, and it joins anew",
                cause);
    }

    static Path fileIn(Path storage) {
        return storage.resolve("member");
    }

    /** Makes the incarnation durable. */
    void save() throws IOException {
        Environment.SYSTEM.disk().createDirectory(storage);
        Environment.SYSTEM.disk().syncDirectory(Objects.requireNonNull(storage.getParent()));
        moveTo(state.stage, state.cluster);
    }

    void moveTo(Stage stage, @Nullable UUID cluster) throws IOException {
        String text = "version=%s\nid=%s\naddress=%s\nincarnation=%s\ncluster=%s\nstage=%s\n"
                .formatted(VERSION, id, address, Long.toString(incarnation), Objects.toString(cluster, ""), stage);
        Path fresh = storage.resolve("member.new");
        try (FileOutputStream out = new FileOutputStream(fresh.toFile())) {
            out.write(text.getBytes(StandardCharsets.US_ASCII));
            out.getFD().sync();
        }
        Environment.SYSTEM.disk().rename(fresh, fileIn(storage));
        Environment.SYSTEM.disk().syncDirectory(storage);
        state = new State(stage, cluster);
    }

    Path storage() {
        return storage;
    }

    UUID id() {
        return id;
    }

    RaftPeer peer() {
        return RaftPeer.newBuilder().setId(id.toString()).setAddress(address).build();
    }

    long incarnation() {
        return incarnation;
    }

    Stage stage() {
        return state.stage;
    }

    @Nullable
    UUID cluster() {
        return state.cluster;
    }

    /** Says whether Ratis's files count, which they do from when the node can have made a promise. */
    boolean hasLog() {
        return stage() != Stage.NEW && stage() != Stage.JOINING;
    }

    /** Ratis checks this id in every message. */
    RaftGroupId groupId() {
        return RaftGroupId.valueOf(Objects.requireNonNull(cluster()));
    }

    Path groupDirectory() {
        return storage.resolve(Objects.requireNonNull(cluster()).toString());
    }

    Path logDirectory() {
        return groupDirectory().resolve("current");
    }
}
