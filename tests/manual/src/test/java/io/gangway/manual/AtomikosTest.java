package io.gangway.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.atomikos.icatch.jta.UserTransactionManager;
import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.WriteAccess;
import io.gangway.spring.GangwayAutoConfiguration;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class AtomikosTest {
    @Configuration
    @ImportAutoConfiguration(GangwayAutoConfiguration.class)
    static class Application {
        // snippet begins
        @Bean(initMethod = "init")
        UserTransactionManager atomikos() {
            return new UserTransactionManager();
        }

        @Bean
        JtaTransactionManager transactionManager(UserTransactionManager atomikos) {
            return new JtaTransactionManager(atomikos, atomikos);
        }
        // snippet ends
    }

    @Test
    void theStoreCommitsUnderTheApplicationsManager(@TempDir Path directory) {
        System.setProperty("com.atomikos.icatch.registered", "true");
        System.setProperty("com.atomikos.icatch.tm_unique_name", "manual");
        System.setProperty("com.atomikos.icatch.log_base_dir", directory.toString());
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Application.class)
                .run("--gangway.directory=" + directory.resolve("store"), "--gangway.transactions=jta")) {
            Store store = context.getBean(Store.class);
            Table<String, Long> stock = store.table("stock", Codecs.STRING, Codecs.LONG);
            new TransactionTemplate(context.getBean(JtaTransactionManager.class)).executeWithoutResult(status -> {
                context.getBean(WriteAccess.class).put(stock, "rope", 1L);
                assertThat(store.get(stock, "rope")).isNull();
            });
            assertThat(store.get(stock, "rope")).isEqualTo(1);
        }
    }
}
