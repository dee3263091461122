/** The removal of keys whose deadline has passed. */
@NullMarked
package io.gangway.engine.expiry;

import org.jspecify.annotations.NullMarked;
