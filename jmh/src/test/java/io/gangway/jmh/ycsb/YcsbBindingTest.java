package io.gangway.jmh.ycsb;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import site.ycsb.ByteIterator;
import site.ycsb.Status;
import site.ycsb.StringByteIterator;

class YcsbBindingTest {
    @Test
    void anUpdateChangesOnlyItsFields(@TempDir Path directory) throws Exception {
        YcsbBinding binding = new YcsbBinding();
        binding.getProperties().setProperty("directory", directory.toString());
        binding.init();
        binding.insert("t", "user1", StringByteIterator.getByteIteratorMap(Map.of("a", "one", "b", "two")));
        binding.update("t", "user1", StringByteIterator.getByteIteratorMap(Map.of("b", "three")));
        Map<String, ByteIterator> record = new HashMap<>();

        assertThat(binding.read("t", "user1", null, record)).isEqualTo(Status.OK);
        assertThat(StringByteIterator.getStringMap(record)).isEqualTo(Map.of("a", "one", "b", "three"));
        assertThat(binding.read("t", "user2", null, record)).isEqualTo(Status.NOT_FOUND);
        assertThat(binding.failures()).isOne();
        binding.cleanup();
    }
}
