// SPDX-License-Identifier: MIT
// A region that ends with its scope, also when an exception leaves it. The report comes at exit.
#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include <pmcshim-highlevel.h>

class Region {
public:
	// The name must outlive the object, as a literal does.
	explicit Region(const char *name) : name_(name) { pmcshim_region_begin(name_); }
	~Region() { pmcshim_region_end(name_); }
	Region(const Region &) = delete;
	Region &operator=(const Region &) = delete;

private:
	const char *name_;
};

int main()
{
	std::vector<int> numbers(2000);
	std::mt19937 random(std::random_device{}());
	const Region all("main");

	std::iota(numbers.begin(), numbers.end(), 0);
	for (int round = 0; round < 3; round++) {
		{
			const Region region("shuffle");
			std::shuffle(numbers.begin(), numbers.end(), random);
		}
		const Region region("sort");
		std::sort(numbers.begin(), numbers.end());
	}
	return pmcshim_last_error()->code ? 1 : 0;
}
