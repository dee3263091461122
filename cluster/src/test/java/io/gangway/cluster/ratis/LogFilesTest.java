package io.gangway.cluster.ratis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.CorruptionException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The segments are written by Ratis's own writer. */
class LogFilesTest {
    private static final int ENTRY_BYTES = 1000;

    @TempDir
    Path directory;

    private Path write(String name, long first, long last) throws IOException {
        Path file = directory.resolve(name);
        try (SegmentedRaftLogOutputStream out = new SegmentedRaftLogOutputStream(
                file.toFile(), false, 1 << 20, 1 << 16, ByteBuffer.allocateDirect(1 << 16))) {
            for (long index = first; index <= last; index++) {
                StateMachineLogEntryProto.Builder content = StateMachineLogEntryProto.newBuilder()
                        .setLogData(ByteString.copyFromUtf8("x".repeat(ENTRY_BYTES)));
                out.write(LogEntryProto.newBuilder()
                        .setTerm(1)
                        .setIndex(index)
                        .setStateMachineLogEntry(content)
                        .build());
            }
        }
        return file;
    }

    private static void zero(Path file, int offset) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        Arrays.fill(bytes, offset, offset + 100, (byte) 0);
        Files.write(file, bytes);
    }

    @Test
    void aTornLastEntryIsCutOff() throws IOException {
        long twoEntries = Files.size(write("log_inprogress_1", 1, 2));
        Files.delete(directory.resolve("log_inprogress_1"));
        Path file = write("log_inprogress_1", 1, 3);
        zero(file, 2500);

        new LogFiles(directory).mend(1);

        assertThat(file).hasSize(twoEntries);
    }

    @Test
    void damageBeforeAWholeEntryIsRefusedAndLeftAlone() throws IOException {
        Path file = write("log_inprogress_1", 1, 3);
        zero(file, 1500);
        byte[] damaged = Files.readAllBytes(file);

        assertThatThrownBy(() -> new LogFiles(directory).mend(1)).isInstanceOf(CorruptionException.class);

        assertThat(file).hasBinaryContent(damaged);
    }

    @Test
    void aGapIsRefusedUnlessTheStoreHoldsWhatIsMissing() throws IOException {
        Path old = write("log_1-2", 1, 2);
        Path open = write("log_inprogress_7", 7, 8);
        assertThatThrownBy(() -> new LogFiles(directory).mend(5)).isInstanceOf(CorruptionException.class);

        new LogFiles(directory).mend(6);
        assertThat(old).doesNotExist();
        assertThat(open).exists();
        assertThatThrownBy(() -> new LogFiles(directory).mend(5)).isInstanceOf(CorruptionException.class);

        new LogFiles(directory).mend(9);
        assertThat(open).doesNotExist();
    }

    @Test
    void thePurgeKeepsSoManyBytesOrEntries() throws IOException {
        write("log_1-2", 1, 2);
        write("log_3-4", 3, 4);
        write("log_inprogress_5", 5, 5);
        LogFiles files = new LogFiles(directory);

        assertThat(files.purgeable(3 * ENTRY_BYTES, 100, 5)).isEqualTo(-1);
        assertThat(files.purgeable(ENTRY_BYTES, 100, 5)).isEqualTo(2);
        assertThat(files.purgeable(1 << 20, 3, 5)).isEqualTo(2);
    }
}
