package io.gangway.simulation;

import io.gangway.Durability;
import io.gangway.engine.common.Sizes;
import io.gangway.testing.SmallSizes;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Fixed work for a {@link Simulation} to crash, on a store that has the table "a". */
enum Script {
    /** No acknowledged commit is lost, and none is partial. */
    COMMITS {
        @Override
        void play(Simulation simulation, Life life, Writes writes) {
            for (int i = 1; i <= 18; i++) {
                life.client().commitAsync(writes.transaction("a", TABLES));
                life.client().commit(writes.transaction("a", TABLES), Durability.values()[i % 2]);
                if (i % 6 == 0) {
                    life.client().checkpoint();
                }
            }
        }
    },

    /** A prepared transaction is in doubt or wholly decided, wherever the checkpoints fall. */
    TWO_PHASES {
        @Override
        void play(Simulation simulation, Life life, Writes writes) {
            Client client = life.client();
            for (int round = 0; round < 8; round++) {
                // The id is used again, and must never pick up the writes of an earlier round.
                client.prepare("id", writes.transaction("a", TABLES), writes.key());
                if ((round & 1) != 0) {
                    client.checkpoint();
                }
                client.checkLocks();
                client.resolve("id", (round & 2) != 0);
                if ((round & 4) != 0) {
                    client.checkpoint();
                }
            }
            client.prepare("left in doubt", writes.transaction("a", TABLES), writes.key());
        }
    },

    /** A backup, a table drop and a compaction are each all or nothing. */
    MAINTENANCE {
        @Override
        void play(Simulation simulation, Life life, Writes writes) {
            Client client = life.client();
            client.createTable("b");
            client.createTable("unlogged");
            client.commit(List.of(Write.ofKey("b", "large", "x".repeat(100_000))), Durability.SYNC);
            client.checkpoint();
            client.commit(writes.transaction("unlogged", TABLES), Durability.SYNC);
            client.commit(writes.transaction("a", TABLES), Durability.DEFERRED);
            // It is small and young, so the backup must take it from memory.
            client.prepare("postponed", List.of(Write.ofKey("a", "prepared", "yes")), "read");
            life.backUp(0);
            client.dropTable("b");
            life.store().compact();
        }
    },

    /** A compaction erases a value that reaches from the middle of the last file that stays into others that go. */
    ERASURE {
        @Override
        void play(Simulation simulation, Life life, Writes writes) {
            life.client().commit(List.of(Write.ofKey("a", "large", "secret".repeat(25_000))), Durability.SYNC);
            life.client().checkpoint();
            life.client().commit(List.of(Write.ofKey("a", "large", null)), Durability.SYNC);
            life.store().compact();
            life.checkErased("secret");
        }
    },

    /** One record spans many segments, which are then recycled, deleted, and dropped as spares. */
    SEGMENTS {
        @Override
        void play(Simulation simulation, Life life, Writes writes) {
            life.client().commit(List.of(Write.ofKey("a", "large", "x".repeat(700_000))), Durability.SYNC);
            life.pass(Duration.ofMinutes(6));
            life.client().checkpoint();
        }
    },

    /** A checkpoint in many rounds rewrites, deletes and clears, around a prepared transaction. */
    ROUNDS {
        @Override
        void play(Simulation simulation, Life life, Writes writes) {
            Client client = life.client();
            client.commit(rows("first", 1), Durability.SYNC);
            client.checkpoint();
            client.prepare("id", List.of(Write.ofKey("a", "prepared", "yes")), "read");
            client.commit(rows("second", 2), Durability.SYNC);
            client.commit(List.of(new Write("a", "row 14", "row 19", null)), Durability.SYNC);
            client.createTable("b");
            client.checkpoint();
            client.resolve("id", true);
        }

        @Override
        Sizes sizes() {
            return SmallSizes.SMALLEST;
        }
    },

    /** Checkpoints spill and sweep, with deletes, large values and a deleted range, and the rest is drained. */
    RUNS {
        @Override
        void play(Simulation simulation, Life life, Writes writes) {
            Client client = life.client();
            client.commit(rows("first", 1), Durability.SYNC);
            client.checkpoint();
            for (int round = 2; round <= 4; round++) {
                client.commit(rows("round" + round, round), Durability.SYNC);
                client.commit(
                        List.of(
                                Write.ofKey("a", "row 2" + round, "large".repeat(1000)),
                                Write.ofKey("a", "row 2" + (round + 5), null)),
                        Durability.SYNC);
                client.checkpoint();
            }
            client.commit(List.of(new Write("a", "row 23", "row 26", null)), Durability.SYNC);
            client.checkpoint();
            life.pass(Duration.ofSeconds(3));
        }

        @Override
        Sizes sizes() {
            return SmallSizes.SPILLING;
        }
    },

    /** Keys expire and are removed, in the buffer and in the tree, and a sequence reserves blocks. */
    LIFETIMES {
        @Override
        void play(Simulation simulation, Life life, Writes writes) {
            for (int round = 0; round < 3; round++) {
                life.takeNumbers(40);
                life.client().outlive(Write.ofKey("a", "lease " + round, "held".repeat(round * 1000)), life.clock());
                if (round > 0) {
                    life.client().checkpoint();
                }
                life.pass(Duration.ZERO);
            }
        }
    },
    /** A compaction meets holes that are too small for any of the values between them. */
    HOLES {
        @Override
        void play(Simulation simulation, Life life, Writes writes) {
            Client client = life.client();
            client.commit(values(1, row -> "v".repeat(row % 2 == 0 ? 16_000 : 20_000)), Durability.SYNC);
            client.checkpoint();
            client.commit(values(2, row -> null), Durability.SYNC);
            life.store().compact();
        }

        private static List<Write> values(int stride, IntFunction<String> value) {
            return IntStream.iterate(10, row -> row < 34, row -> row + stride)
                    .mapToObj(row -> Write.ofKey("a", "row " + row, value.apply(row)))
                    .toList();
        }
    },

    /** Recovery from a kill in a flush or between the root's copies is itself cut, many times over. */
    TWO_CRASHES {
        @Override
        void play(Simulation simulation, Life life, Writes writes) {
            simulation.killAtEachSync(15);
            life.client().commit(writes.transaction("a", TABLES), Durability.SYNC);
            life.client().checkpoint();
            simulation.killAtEachSync(0);
        }
    };

    private static final List<String> TABLES = List.of("a");

    abstract void play(Simulation simulation, Life life, Writes writes);

    Sizes sizes() {
        return Machine.USUAL_SIZES;
    }

    private static List<Write> rows(String value, int stride) {
        return IntStream.iterate(10, row -> row < 30, row -> row + stride)
                .mapToObj(row -> Write.ofKey("a", "row " + row, (value + row).repeat(150)))
                .toList();
    }
}
