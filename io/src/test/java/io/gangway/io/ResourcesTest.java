package io.gangway.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class ResourcesTest {
    @Test
    void theFirstAddedIsClosedWhateverTheOthersThrow() {
        AtomicBoolean closed = new AtomicBoolean();
        Resources resources = new Resources();
        resources.add(() -> closed.set(true));
        for (String name : new String[] {"second", "first"}) {
            resources.add(() -> {
                throw new LinkageError(name);
            });
        }

        assertThatThrownBy(resources::close).hasMessage("first").hasSuppressedException(new LinkageError("second"));
        assertThat(closed).isTrue();
    }
}
