/** Shows a store's figures through Micrometer, JMX and the flight recorder. */
@NullMarked
package io.gangway.engine.metrics;

import org.jspecify.annotations.NullMarked;
