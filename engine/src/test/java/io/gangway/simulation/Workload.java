package io.gangway.simulation;

import io.gangway.Durability;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/** Picks what a simulated user does next, from all of the store's features. One thread. */
final class Workload {
    private static final List<String> TABLES = List.of("a", "b", "c", "u");

    private final SplittableRandom random;
    private final Writes writes;
    private final boolean spillsOften;

    Workload(SplittableRandom random, Writes writes, boolean spillsOften) {
        this.spillsOften = spillsOften;
        this.random = random;
        this.writes = writes;
    }

    void step(Life life) {
        Client client = life.client();
        List<String> tables = List.copyOf(client.state().tables().keySet());
        List<String> logged =
                tables.stream().filter(name -> !State.isUnlogged(name)).toList();
        int roll = random.nextInt(100);
        if (logged.isEmpty() || roll < 5) {
            client.createTable(any(TABLES));
        } else if (spillsOften && roll < 30) {
            client.commit(writes.scattered(logged.get(0)), Durability.DEFERRED);
            client.checkpoint();
        } else if (roll < 7) {
            life.takeNumbers(random.nextInt(100));
        } else if (roll < 9) {
            client.consume(any(logged));
        } else if (roll < 30) {
            client.commit(writes.transaction(any(logged), tables), Durability.SYNC);
        } else if (roll < 40) {
            client.commit(writes.transaction(any(logged), tables), Durability.DEFERRED);
        } else if (roll < 50) {
            client.commitAsync(writes.transaction(any(logged), tables));
        } else if (roll < 53) {
            String table = any(tables);
            client.commit(writes.transaction(table, List.of(table)), Durability.SYNC);
        } else if (roll < 59) {
            client.prepare("id" + random.nextInt(3), writes.transaction(any(logged), logged), writes.key());
        } else if (roll < 66) {
            resolveOne(client);
        } else if (roll < 67) {
            client.dropTable(any(tables));
        } else if (roll < 70) {
            client.holdSnapshot(any(tables));
        } else {
            maintain(life, client, roll);
        }
    }

    private void maintain(Life life, Client client, int roll) {
        if (roll < 73) {
            client.releaseSnapshot();
        } else if (roll < 78) {
            client.read();
        } else if (roll < 80) {
            client.sync();
        } else if (roll < 86) {
            client.checkpoint();
            if (roll < 83) {
                client.releaseSnapshot();
            }
        } else if (roll < 88) {
            life.compact();
        } else if (roll < 89) {
            life.backUp(random.nextLong());
        } else if (roll < 91) {
            life.store().verify();
        } else if (roll < 92) {
            client.checkLocks();
        } else {
            life.pass(any(List.of(Duration.ZERO, Duration.ZERO, Duration.ofMillis(200), Duration.ofMinutes(6))));
        }
    }

    private void resolveOne(Client client) {
        List<String> ids = List.copyOf(client.state().prepared().keySet());
        if (!ids.isEmpty()) {
            client.resolve(any(ids), random.nextInt(3) > 0);
        }
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
