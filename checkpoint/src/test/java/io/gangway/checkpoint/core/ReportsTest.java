package io.gangway.checkpoint.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class ReportsTest {
    @Test
    void onlyAFailureIsLoggedAtALevelThatShowsByDefault() {
        Logger logger = Logger.getLogger(Checkpointer.class.getName());
        List<Level> levels = new CopyOnWriteArrayList<>();
        Reports reports = new Reports(Path.of("store"));
        logger.setLevel(Level.ALL);
        logger.setFilter(record -> !levels.add(record.getLevel()));
        try {
            reports.add(new Report(Cause.TIME, 1, 4096, 1, 1, 1, TimeUnit.MINUTES.toNanos(1)));
            reports.failed(new IOException("thrown on purpose"));
        } finally {
            logger.setFilter(null);
            logger.setLevel(null);
        }

        assertThat(levels).containsExactly(Level.FINE, Level.WARNING);
    }
}
