#pragma once

#include <string>

namespace tonewise::test {

// Each gives any bytes to the readers of one format, and returns whether one accepted them. Anything but an InputError
// escapes.
bool parse_as_table(std::string const& bytes);
bool parse_as_npy(std::string const& bytes);
bool parse_as_scenario(std::string const& bytes);
/// As the proof.bin of two tones of two lines. It is accepted if all its trees hold.
bool parse_as_proof(std::string const& bytes);

}  // namespace tonewise::test
