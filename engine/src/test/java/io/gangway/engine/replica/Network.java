package io.gangway.engine.replica;

import io.gangway.Options;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Clock;
import io.gangway.io.SteppedClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/**
 * A sequencer without threads, which orders what its seats send. Time passes, and entries move, while a caller waits
 * for the cluster, or when it is told to. Unless it is rough, it delivers each entry once and at once.
 */
final class Network {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private record Message(long dueNanos, byte[] entry) {}

    final SteppedClock time = new SteppedClock();
    final List<byte[]> log = new ArrayList<>();
    final List<Seat> seats = new ArrayList<>();
    final SplittableRandom random;

    /** Whether it delays, repeats and loses entries, and lets seats lag. */
    boolean rough;

    /** Hears of each entry as it is ordered. */
    Runnable onOrdered = () -> {};

    private final List<Message> travelling = new ArrayList<>();
    private boolean moving;

    Network(long seed) {
        random = new SplittableRandom(seed);
    }

    /** Adds a seat, and opens its replica. */
    Seat add(Options.Builder options, Sizes sizes) {
        Seat seat = new Seat(this, options.build(), sizes);
        seats.add(seat);
        seat.open();
        return seat;
    }

    /** Returns a clock that is so far off, and that moves entries when a replica pauses. */
    Clock clock(Duration skew) {
        return new Clock() {
            @Override
            public long nanos() {
                return time.nanos();
            }

            @Override
            public Instant now() {
                return time.now().plus(skew);
            }

            @Override
            public void sleep(long nanos) {
                time.sleep(nanos);
                if (nanos == PAUSE_NANOS) {
                    move();
                }
            }
        };
    }

    void send(byte[] entry) {
        if (!rough) {
            travelling.add(new Message(time.nanos(), entry));
            return;
        }
        int copies = random.nextInt(60) == 0 ? 0 : random.nextInt(6) == 0 ? 2 : 1;
        for (int i = 0; i < copies; i++) {
            long millis = random.nextInt(i > 0 || random.nextInt(30) == 0 ? 3000 : 4);
            travelling.add(new Message(time.nanos() + TimeUnit.MILLISECONDS.toNanos(millis), entry));
        }
    }

    /** Lets so many milliseconds pass. */
    void run(int millis) {
        for (int i = 0; i < millis; i++) {
            time.sleep(PAUSE_NANOS);
            move();
        }
    }

    private void move() {
        if (moving) {
            return;
        }
        moving = true;
        try {
            List<Message> due = travelling.stream()
                    .filter(message -> message.dueNanos <= time.nanos())
                    .toList();
            travelling.removeAll(due);
            for (Message message : due) {
                log.add(message.entry);
                onOrdered.run();
            }
            seats.forEach(Seat::move);
        } finally {
            moving = false;
        }
    }

    boolean isQuiet() {
        return travelling.isEmpty() && seats.stream().allMatch(Seat::hasCaughtUp);
    }
}
