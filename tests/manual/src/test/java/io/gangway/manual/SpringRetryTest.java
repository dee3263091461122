package io.gangway.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.WriteAccess;
import io.gangway.spring.GangwayAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class SpringRetryTest {
    // snippet begins
    static void retry(Runnable transaction) { // such as () -> shop.order("rope", 2)
        for (int attempt = 1; ; attempt++) {
            try {
                transaction.run();
                return;
            } catch (ConcurrencyFailureException conflict) {
                if (attempt == 5) {
                    throw conflict;
                }
            }
        }
    }
    // snippet ends

    @Test
    void aConflictIsRunAgainAndAWriteThroughTheStoreStays() {
        try (ConfigurableApplicationContext context =
                new SpringApplicationBuilder(Application.class).run("--gangway.temporary=true")) {
            Store store = context.getBean(Store.class);
            WriteAccess access = context.getBean(WriteAccess.class);
            Table<String, Long> stock = store.table("stock", Codecs.STRING, Codecs.LONG);
            TransactionTemplate template = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));

            retry(() -> template.executeWithoutResult(status -> {
                long rope = access.getOrDefault(stock, "rope", 0L);
                if (rope < 3) {
                    store.put(stock, "rope", rope + 1);
                }
                access.put(stock, "seen", rope);
            }));

            assertThat(store.get(stock, "seen")).isEqualTo(3);
        }
    }

    @ImportAutoConfiguration(GangwayAutoConfiguration.class)
    static class Application {}
}
