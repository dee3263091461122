package io.gangway.engine.view;

import static io.gangway.testing.Batches.key;
import static io.gangway.testing.Batches.range;
import static io.gangway.testing.Bytes.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.engine.buffer.WriteBuffer;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.tree.Tree;
import io.gangway.io.Gate;
import io.gangway.io.SteppedClock;
import io.gangway.testing.Batches;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Each race is staged in one thread: a layer, or the timeline, does the other thread's work at the critical moment. */
class ViewsTest {
    private static final byte[] KEY = key("a");

    private final Gate gate = new Gate();
    private final SteppedClock clock = new SteppedClock();
    private final List<KeyRange> reportedGaps = new ArrayList<>();
    private long applied = 1;
    private long visible = 1;
    private Runnable duringNextGet = () -> {};
    private Runnable afterTheViewIsRead = () -> {};

    private final Timeline timeline = new Timeline() {
        @Override
        public long applied() {
            return applied;
        }

        @Override
        public long visible() {
            Runnable race = afterTheViewIsRead;
            afterTheViewIsRead = () -> {};
            race.run();
            return visible;
        }

        @Override
        public long readMicros() {
            return 0;
        }

        @Override
        public long timeMicros() {
            return 0;
        }

        @Override
        public boolean hasDeadlines() {
            return false;
        }
    };

    private final Views views = new Views(
            viewOf(layerWith("old")),
            timeline,
            new Gaps(() -> Long.MAX_VALUE),
            (gap, lsn) -> reportedGaps.add(gap),
            gate,
            clock);

    @Test
    void theNewestLayerThatKnowsAKeyDecidesHoweverManyThereAre() {
        views.replace(viewOf(
                layer(new Batches().put(key("a"), utf8("3")).delete(key("b"))),
                layer(new Batches().put(key("a"), utf8("2")).clear(range("c", "e"))),
                layer(new Batches()
                        .put(key("b"), utf8("1"))
                        .put(key("d"), utf8("1"))
                        .put(key("e"), utf8("1")))));

        assertThat(Stream.of("a", "b", "d", "e").map(name -> views.get(key(name))))
                .containsExactly(utf8("3"), null, null, utf8("1"));
        assertThat(values(Direction.FORWARD)).containsExactly(utf8("3"), utf8("1"));
        assertThat(values(Direction.REVERSE)).containsExactly(utf8("1"), utf8("3"));
    }

    @Test
    void aTransactionReadsWhatIsAppliedAndOthersOnlyWhatIsVisible() {
        visible = 0;

        assertThat(views.get(KEY)).isNull();
        assertThat(views.pin(Pin.Use.SNAPSHOT).get(KEY)).isNull();
        assertThat(views.pin(Pin.Use.TRANSACTION).get(KEY)).isEqualTo(utf8("old"));
    }

    @Test
    void aPinThatWasNotYetListedWhenTheViewChangedTakesTheNewView() {
        View next = viewOf(layerWith("new"));
        afterTheViewIsRead = () -> views.replace(next);

        Pin pin = views.pin(Pin.Use.SNAPSHOT);

        assertThat(pin.view()).isSameAs(next);
        assertThat(views.pins()).containsExactly(pin);
    }

    @Test
    void aGetDiscardsAValueFromAViewThatWasReplacedUnderIt() {
        duringNextGet = () -> views.replace(viewOf(layerWith("new")));

        assertThat(views.get(KEY)).isEqualTo(utf8("new"));
        assertThat(views.pins()).isEmpty();
    }

    @Test
    void aGetDiscardsAFailureOnlyIfTheViewWasReplacedUnderIt() {
        Runnable fail = () -> {
            throw new ArithmeticException("a reused page");
        };
        duringNextGet = fail;
        assertThatThrownBy(() -> views.get(KEY)).isInstanceOf(ArithmeticException.class);

        duringNextGet = () -> {
            views.replace(viewOf(layerWith("new")));
            fail.run();
        };
        assertThat(views.get(KEY)).isEqualTo(utf8("new"));
    }

    @Test
    void aPinThatEndsUnderAGetGivesItsReasonInsteadOfWhatWasRead() {
        Pin pin = views.pin(Pin.Use.SNAPSHOT);
        duringNextGet = () -> pin.end(() -> new IllegalStateException("expired"));

        assertThatIllegalStateException().isThrownBy(() -> pin.get(KEY)).withMessage("expired");
    }

    @Test
    void aPinKeepsItsViewUntilItIsAdvanced() {
        Pin pin = views.pin(Pin.Use.TRANSACTION);
        views.replace(viewOf(layerWith("new")));
        applied = 2;
        assertThat(pin.get(KEY)).isEqualTo(utf8("old"));

        views.advance(pin);

        assertThat(pin.get(KEY)).isEqualTo(utf8("new"));
        assertThat(pin.lsn()).isEqualTo(2);
    }

    @Test
    void aScanGivesUpItsOwnPinAtItsEndAndReportsARunOfDeletes() {
        Batches deletes = new Batches();
        IntStream.range(10, 30).forEach(number -> deletes.delete(key("k" + number)));
        views.replace(viewOf(layer(deletes)));
        Scan scan = views.scan(range("k", "l"), Direction.FORWARD);
        clock.advance(Duration.ofSeconds(3));
        assertThat(views.oldestPinAgeNanos()).isEqualTo(3_000_000_000L);

        assertThat(scan.next()).isFalse();

        assertThat(views.oldestPinAgeNanos()).isZero();
        assertThat(reportedGaps).singleElement().matches(gap -> gap.contains(key("k10")) && gap.contains(key("k29")));
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aReadAfterCloseIsRefusedAndLeavesTheGateEmpty() {
        views.close();

        assertThatIllegalStateException().isThrownBy(() -> views.get(KEY));
        assertThatIllegalStateException().isThrownBy(() -> views.pin(Pin.Use.SNAPSHOT));
        gate.shut();
    }

    private List<byte[]> values(Direction direction) {
        List<byte[]> values = new ArrayList<>();
        try (Scan scan = views.scan(range("", "z"), direction)) {
            while (scan.next()) {
                values.add(scan.value());
            }
        }
        return values;
    }

    private static View viewOf(Layer... layers) {
        Manifest empty = new Manifest(1, HistoryPoint.START, 0, 0, null, List.of(), Keys.EMPTY, List.of());
        return new View(List.of(layers), Tree.of(null, empty), new PageStore.Published(empty, null));
    }

    private Layer layerWith(String value) {
        return layer(new Batches().put(KEY, utf8(value)));
    }

    private Layer layer(Batches writes) {
        WriteBuffer buffer = new WriteBuffer(0, null);
        buffer.apply(1, writes.build());
        return (Layer) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Layer.class}, (proxy, method, arguments) -> {
                    Runnable race = duringNextGet;
                    duringNextGet = () -> {};
                    race.run();
                    return method.invoke(buffer, arguments);
                });
    }
}
