package io.gangway.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.List;
import javax.transaction.xa.Xid;

/** What the writers of the fixtures and their tests agree on. Committed fixtures hold it, so none of it may change. */
final class Content {
    /** Each kind of data is written twice: before a checkpoint, and after it, where a crash leaves it in the log. */
    static final List<String> PHASES = List.of("early", "late");

    static final int ROWS = 3000;

    /** Around the largest value that a page holds, and past the largest frame. */
    static final List<Integer> VALUE_SIZES = List.of(0, 4096, 4097, 100_000, 4_300_000);

    static final byte[] LONGEST_KEY = pattern(8192);

    static final Instant DEADLINE = Instant.parse("2999-01-02T03:04:05.000006Z");

    static final Instant PAST = Instant.parse("2000-01-01T00:00:00Z");

    /** Too long for a page. */
    static final String LONG_TEXT = "long ".repeat(1000);

    static final int LOG_RECORDS = 60;
    static final int LOG_DISCARDED_BEFORE = 30;

    private Content() {}

    /** Returns bytes that compress well, and yet differ from block to block and from size to size. */
    static byte[] pattern(int size) {
        byte[] bytes = new byte[size];
        for (int i = 0; i < size; i++) {
            bytes[i] = (byte) (size + i % 251 + i / 4093);
        }
        return bytes;
    }

    /** Returns a record of the standalone log. One is empty, and one spans several segments. */
    static byte[] logRecord(long lsn) {
        return pattern(lsn == 40 ? 0 : lsn == 50 ? 200_000 : 100 * (int) lsn);
    }

    static Xid xid(String phase, String name) {
        return new FixedXid(0x1234, phase.getBytes(UTF_8), name.getBytes(UTF_8));
    }

    private record FixedXid(int getFormatId, byte[] getGlobalTransactionId, byte[] getBranchQualifier) implements Xid {}
}
