package io.gangway.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ClassUtils;

/** Builds applications on whichever Spring Boot is on the class path, so its classes go by their names. */
final class Applications {
    private static final String CUSTOMIZATION = "TransactionManagerCustomizationAutoConfiguration";

    private Applications() {}

    static ApplicationContextRunner withoutProperties() {
        return alone().withConfiguration(present(Boot3.TRANSACTIONS, Boot4.TRANSACTIONS))
                .withConfiguration(present(
                        "org.springframework.boot.autoconfigure.transaction." + CUSTOMIZATION,
                        "org.springframework.boot.transaction.autoconfigure." + CUSTOMIZATION));
    }

    /** Returns an application without Spring Boot's own configuration of transactions. */
    static ApplicationContextRunner alone() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(GangwayAutoConfiguration.class, AopAutoConfiguration.class));
    }

    static ApplicationContextRunner in(Path directory) {
        return withoutProperties().withPropertyValues("gangway.directory=" + directory);
    }

    /** Returns the one of some classes that exists. */
    static AutoConfigurations present(String... names) {
        Class<?>[] found = Stream.of(names)
                .filter(name -> ClassUtils.isPresent(name, null))
                .map(name -> ClassUtils.resolveClassName(name, null))
                .toArray(Class<?>[]::new);
        assertThat(found).hasSize(1);
        return AutoConfigurations.of(found);
    }

    static String health(ApplicationContext context) {
        return new SpelExpressionParser()
                .parseExpression("health().status.code")
                .getValue(context.getBean("gangwayHealthIndicator"), String.class);
    }
}
