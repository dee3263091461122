package io.gangway.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

class OffloadTest {
    private static String threadOf(Offload offload, long nanos) throws IOException {
        return offload.run(() -> {
            for (long began = System.nanoTime(); System.nanoTime() - began < nanos; ) {
                Thread.onSpinWait();
            }
            return Thread.currentThread().getName();
        });
    }

    @Test
    void aPlatformThreadMakesItsOwnCalls() throws IOException {
        try (Offload offload = new Offload(true)) {
            assertThat(threadOf(offload, 0)).isEqualTo(Thread.currentThread().getName());
        }
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    @Timeout(60)
    void aVirtualThreadHandsCallsOverOnlyWhileTheyAreSlow() throws Exception {
        FutureTask<Boolean> test = new FutureTask<>(() -> {
            try (Offload offload = new Offload(false)) {
                assertThat(threadOf(offload, 1_000_000)).isEmpty();
                assertThat(threadOf(offload, 0)).isEqualTo("gangway-io");
                Thread.currentThread().interrupt();
                assertThatThrownBy(() -> offload.run(() -> {
                            throw new NoSuchFileException("kept");
                        }))
                        .isInstanceOf(NoSuchFileException.class);
                while (!threadOf(offload, 0).isEmpty()) {
                    Thread.onSpinWait();
                }
                return Thread.interrupted();
            }
        });

        Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, test);

        assertThat(test.get()).as("whether the interrupt was kept").isTrue();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().equals("gangway-io"));
    }
}
