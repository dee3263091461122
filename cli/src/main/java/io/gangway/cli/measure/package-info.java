/** Running a workload, and reading the figures of a store in this JVM or another. */
@NullMarked
package io.gangway.cli.measure;

import org.jspecify.annotations.NullMarked;
