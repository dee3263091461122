package io.gangway.twophase;

import static io.gangway.twophase.Fixture.codeOf;
import static javax.transaction.xa.XAException.XAER_DUPID;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_PROTO;
import static javax.transaction.xa.XAException.XA_HEURCOM;
import static javax.transaction.xa.XAException.XA_HEURRB;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static javax.transaction.xa.XAException.XA_RBTIMEOUT;
import static javax.transaction.xa.XAResource.TMFAIL;
import static javax.transaction.xa.XAResource.TMJOIN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMRESUME;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.TMSUSPEND;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each call in each state. The state afterwards is told from outside, by how the branch answers. */
class StateTableTest {
    /** A cell is the call's result, and after a colon the new state. "+" says that the write is visible. */
    private static final String TABLE = """
            call     none      active    suspended idle        doomed      prepared  heurcom   heurrb
            start    ok:active DUPID     DUPID     DUPID       DUPID       DUPID     DUPID     DUPID
            join     NOTA      ok        ok:active ok:active   RB          PROTO     PROTO     PROTO
            resume   NOTA      PROTO     ok:active PROTO       RB          PROTO     PROTO     PROTO
            end      NOTA      ok:idle   ok:idle   PROTO       RB          PROTO     PROTO     PROTO
            suspend  NOTA      ok:suspended PROTO  PROTO       RB          PROTO     PROTO     PROTO
            fail     NOTA      ok:doomed ok:doomed ok:doomed   ok          PROTO     PROTO     PROTO
            prepare  NOTA      PROTO     PROTO     ok:prepared RB:none     PROTO     PROTO     PROTO
            commit1  NOTA      PROTO     PROTO     ok:none+    RB:none     PROTO     PROTO     PROTO
            commit2  NOTA      PROTO     PROTO     PROTO       PROTO       ok:none+  HEURCOM   HEURRB
            rollback NOTA      ok:none   ok:none   ok:none     ok:none     ok:none   HEURCOM   HEURRB
            forget   NOTA      NOTA      NOTA      NOTA        NOTA        NOTA      ok:none+  ok:none
            timeout  ok        ok:doomed ok:doomed ok:doomed   ok          ok        ok        ok
            long     ok        ok:none   ok:none   ok:none     ok:none     ok        ok        ok
            close    ok        ok:none   ok:none   ok:none     ok:none     ok        ok        ok
            reopen   ok        ok:none   ok:none   ok:none     ok:none     ok        ok        ok
            crash    ok        ok:none   ok:none   ok:none     ok:none     ok        ok        ok
            """;

    private static final Map<String, Integer> CODES = Map.of(
            "ok", 0,
            "NOTA", XAER_NOTA,
            "PROTO", XAER_PROTO,
            "DUPID", XAER_DUPID,
            "RB", XA_RBROLLBACK,
            "HEURCOM", XA_HEURCOM,
            "HEURRB", XA_HEURRB);

    private static final Xid XID = TestXid.xid("the branch");

    private final List<XAResource> used = new ArrayList<>();
    private Fixture f = new Fixture();

    @AfterEach
    void close() {
        f.close();
    }

    static Stream<Arguments> cells() {
        List<String[]> rows = TABLE.lines().map(line -> line.split(" +")).toList();
        String[] states = rows.get(0);
        return rows.stream()
                .skip(1)
                .flatMap(row ->
                        IntStream.range(1, states.length).mapToObj(i -> Arguments.of(row[0], states[i], row[i])));
    }

    @ParameterizedTest(name = "{0} when {1}: {2}")
    @MethodSource("cells")
    void aCallHasTheResultAndTheEffectInTheTable(String call, String state, String cell) throws XAException {
        String[] parts = cell.replace("+", "").split(":");
        String after = parts.length > 1 ? parts[1] : state;
        enter(state);

        assertThat(codeOf(() -> make(call))).isEqualTo(CODES.get(parts[0]));

        assertThat(f.get("key")).isEqualTo(cell.endsWith("+") || after.equals("heurcom") ? 1L : null);
        assertThat(observe()).isEqualTo(after);
    }

    private void enter(String state) throws XAException {
        switch (state) {
            case "none" -> {}
            case "active" -> {
                f.xa.start(XID, TMNOFLAGS);
                f.connection.put(f.table, "key", 1L);
            }
            case "suspended", "idle", "doomed" -> {
                enter("active");
                f.xa.end(XID, state.equals("idle") ? TMSUCCESS : state.equals("doomed") ? TMFAIL : TMSUSPEND);
            }
            default -> f.prepare(XID, "key");
        }
        if (state.equals("heurcom")) {
            f.manager.forceCommit(XID, "a test");
        } else if (state.equals("heurrb")) {
            f.manager.forceRollback(XID, "a test");
        }
    }

    private void make(String call) throws XAException {
        XAResource other = f.manager.connect().xaResource();
        used.addAll(List.of(f.xa, other));
        switch (call) {
            case "start" -> other.start(XID, TMNOFLAGS);
            case "join" -> other.start(XID, TMJOIN);
            case "resume" -> f.xa.start(XID, TMRESUME);
            case "end" -> f.xa.end(XID, TMSUCCESS);
            case "suspend" -> f.xa.end(XID, TMSUSPEND);
            case "fail" -> f.xa.end(XID, TMFAIL);
            case "prepare" -> assertThat(other.prepare(XID)).isEqualTo(XAResource.XA_OK);
            case "commit1" -> other.commit(XID, true);
            case "commit2" -> other.commit(XID, false);
            case "rollback" -> other.rollback(XID);
            case "forget" -> other.forget(XID);
            case "timeout" -> f.pass(Duration.ofSeconds(605));
            case "long" -> {
                make("timeout");
                f.pass(Duration.ofMinutes(10));
            }
            case "close" -> f.manager.close();
            case "reopen" -> f = f.reopenOn(f.disk);
            case "crash" -> f = f.afterPowerCut();
            default -> throw new IllegalArgumentException(call);
        }
    }

    private String observe() throws XAException {
        XAResource probe = ResourceManager.of(f.store).connect().xaResource();
        if (probe.recover(XAResource.TMSTARTRSCAN).length > 0) {
            int code = codeOf(() -> probe.commit(XID, false));
            return Map.of(0, "prepared", XA_HEURCOM, "heurcom", XA_HEURRB, "heurrb")
                    .get(code);
        }
        if (used.stream().anyMatch(resource -> codeOf(() -> resource.end(XID, TMSUSPEND)) == 0)) {
            return "active";
        }
        return switch (codeOf(() -> probe.start(XID, TMRESUME))) {
            case 0 -> "suspended";
            case XAER_NOTA -> "none";
            case XA_RBROLLBACK, XA_RBTIMEOUT -> "doomed";
            default -> codeOf(() -> probe.commit(XID, true)) == 0 && f.get("key") != null ? "idle" : "unknown";
        };
    }
}
