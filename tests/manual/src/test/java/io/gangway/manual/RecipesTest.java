package io.gangway.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import io.gangway.Codec;
import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.Snapshot;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Tuple;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

class RecipesTest extends OpenStore {
    private record User(String email, String city) {}

    private Table<Long, User> users;
    private Table<String, Long> byEmail;
    private Table<Tuple, byte[]> byCity;

    @Test
    void aRecordIsStoredAsJson() {
        // snippet begins
        record Customer(String name, String email) {}

        ObjectMapper json = JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).build();
        Codec<Customer> codec = Codec.of(json::writeValueAsBytes, bytes -> json.readValue(bytes, Customer.class));
        Table<Long, Customer> customers = store.table("customers", Codecs.LONG, codec);

        long id = store.sequence("customers").next();
        store.put(customers, id, new Customer("Ada", "ada@example.com"));
        // snippet ends
        assertThat(store.get(customers, id)).isEqualTo(new Customer("Ada", "ada@example.com"));
    }

    @Test
    void aChangedRecordReadsWhatTheOldOneStored() {
        aRecordIsStoredAsJson();
        ObjectMapper json = new JsonMapper();
        // snippet begins
        record Customer(@JsonAlias("name") String fullName, String email, List<String> tags) {
            Customer {
                tags = tags == null ? List.of() : tags;
            }
        }

        Codec<Customer> codec = Codec.of(json::writeValueAsBytes, bytes -> json.readValue(bytes, Customer.class));
        Table<Long, Customer> customers = store.table("customers", Codecs.LONG, codec);
        store.asMap(customers).replaceAll((id, customer) -> customer);   // optional: stores each in the new form
        // snippet ends
        assertThat(store.get(customers, 1L)).isEqualTo(new Customer("Ada", "ada@example.com", List.of()));
        assertThat(store.first(store.table("customers"), Range.all()).getValue())
                .asString()
                .contains("fullName");
    }

    @Test
    void indexesFollowTheirRecordsAndAnAddressIsUnique() {
        users = store.table(
                "users",
                Codecs.LONG,
                Codecs.TUPLE.map(
                        user -> Tuple.of(user.email, user.city),
                        fields -> new User(fields.getString(0), fields.getString(1))));
        byEmail = store.table("users by email", Codecs.STRING, Codecs.LONG);
        byCity = store.table("users by city", Codecs.TUPLE, Codecs.BYTES);
        save(1, new User("a@example.com", "Oslo"));

        assertThatThrownBy(() -> save(2, new User("a@example.com", "Bergen"))).hasMessageContaining("taken");
        save(1, new User("b@example.com", "Bergen"));
        save(2, new User("a@example.com", "Bergen"));

        assertThat(livingIn("Oslo")).isEmpty();
        assertThat(livingIn("Bergen")).extracting(User::email).containsExactly("b@example.com", "a@example.com");
    }

    private void save(long id, User user) {
        // snippet begins
        store.update(tx -> {
            Long owner = tx.get(byEmail, user.email());
            if (owner != null && owner != id) {
                throw new IllegalArgumentException("That address is taken");
            }
            User old = tx.get(users, id);
            if (old != null) {
                tx.delete(byEmail, old.email());
                tx.delete(byCity, Tuple.of(old.city(), id));
            }
            tx.put(users, id, user);
            tx.put(byEmail, user.email(), id);
            tx.put(byCity, Tuple.of(user.city(), id), new byte[0]);
        });
        // snippet ends
    }

    private List<User> livingIn(String city) {
        // snippet begins
        try (Snapshot snapshot = store.snapshot();
                Cursor<Tuple, byte[]> index = snapshot.scan(byCity, Range.prefix(Tuple.of(city)))) {
            return index.stream().map(entry -> snapshot.get(users, entry.getKey().getLong(1))).toList();
        }
        // snippet ends
    }

    @Test
    void aPageGoesOnAfterAKeyThatIsGone() {
        Table<Long, String> events = store.table("events", Codecs.LONG, Codecs.STRING);
        LongStream.range(0, 5).forEach(key -> store.put(events, key, "event"));

        assertThat(page(events, null, 2)).extracting(Map.Entry::getKey).containsExactly(0L, 1L);
        store.delete(events, 1L);
        assertThat(page(events, 1L, 2)).extracting(Map.Entry::getKey).containsExactly(2L, 3L);
    }

    private List<Map.Entry<Long, String>> page(Table<Long, String> events, Long lastKey, int pageSize) {
        // snippet begins
        Range<Long> rest = lastKey == null ? Range.all() : Range.after(lastKey);
        try (Cursor<Long, String> cursor = store.scan(events, rest)) {
            return cursor.stream().limit(pageSize).toList();
        }
        // snippet ends
    }

    @Test
    void aConsumerWaitsForWorkUntilTheStoreCloses() {
        Table<Long, String> jobs = store.table("jobs", Codecs.LONG, Codecs.STRING);
        Table<Long, String> results = store.table("results", Codecs.LONG, Codecs.STRING);
        CompletableFuture<Void> consumer = CompletableFuture.runAsync(() -> consume(jobs, results));
        CompletableFuture<Void> done = store.watch(results, Range.all());

        store.put(jobs, store.sequence("jobs").next(), "job");

        assertThat(done).succeedsWithin(Duration.ofMinutes(1));
        assertThat(store.get(results, 1L)).isEqualTo("job done");
        store.close();
        assertThat(consumer)
                .failsWithin(Duration.ofMinutes(1))
                .withThrowableThat()
                .withCauseInstanceOf(IllegalStateException.class);
    }

    private void consume(Table<Long, String> jobs, Table<Long, String> results) {
        // snippet begins
        while (true) {
            CompletableFuture<Void> change = store.watch(jobs, Range.all());
            boolean found = store.compute(tx -> {
                Map.Entry<Long, String> job = tx.firstForUpdate(jobs, Range.all());
                if (job != null) {
                    tx.delete(jobs, job.getKey());
                    tx.put(results, job.getKey(), handle(job.getValue()));
                }
                return job != null;
            });
            if (found) {
                change.cancel(false);
            } else {
                change.join();   // throws when the store closes
            }
        }
        // snippet ends
    }

    private static String handle(String job) {
        return job + " done";
    }

    @Test
    void aLeaseHasOneHolderUntilItRunsOut() {
        Table<String, String> leases = store.table("leases", Codecs.STRING, Codecs.STRING);
        store.update(tx -> tx.put(leases, "scheduler", "dead", Instant.EPOCH));

        assertThat(Stream.of("a", "b", "a").map(me -> acquire(leases, me))).containsExactly(true, false, true);
    }

    private boolean acquire(Table<String, String> leases, String me) {
        // snippet begins
        return store.compute(tx -> {
            String holder = tx.getForUpdate(leases, "scheduler");
            if (holder != null && !holder.equals(me)) {
                return false;
            }
            tx.put(leases, "scheduler", me, Duration.ofSeconds(30));
            return true;
        });
        // snippet ends
    }

    @Test
    void aUnitTestUsesATemporaryStore() {
        // snippet begins
        try (Store store = Store.openTemporary()) {
            Map<String, Long> stock = store.asMap(store.table("stock", Codecs.STRING, Codecs.LONG));
            stock.merge("rope", 3L, Long::sum);
            stock.merge("rope", 2L, Long::sum);
            assertThat(stock).isEqualTo(Map.of("rope", 5L));
        }
        // snippet ends
    }
}
