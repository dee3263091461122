/** Commands that run trials in fresh JVMs, interleaved, and report their medians. */
@NullMarked
package io.gangway.jmh.measure;

import org.jspecify.annotations.NullMarked;
