/** A Quarkus service whose stock is in Gangway, and whose orders are in PostgreSQL. */
@NullMarked
package io.gangway.examples.quarkus;

import org.jspecify.annotations.NullMarked;
