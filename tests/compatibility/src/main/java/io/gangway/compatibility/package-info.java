/** Tests that open files written by each version of the format. */
package io.gangway.compatibility;
