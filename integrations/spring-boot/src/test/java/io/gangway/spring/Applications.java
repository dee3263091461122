package io.gangway.spring;

import java.nio.file.Path;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

final class Applications {
    private Applications() {}

    static ApplicationContextRunner withoutProperties() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        GangwayAutoConfiguration.class,
                        TransactionAutoConfiguration.class,
                        AopAutoConfiguration.class));
    }

    static ApplicationContextRunner in(Path directory) {
        return withoutProperties().withPropertyValues("gangway.directory=" + directory);
    }
}
