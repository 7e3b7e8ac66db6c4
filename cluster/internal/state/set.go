package state

import "slices"

// A membership set is an item's clusters in ascending order. It is never changed in place.

// None stands for no cluster or no item.
const None = -1

// EmptySet is the membership set of an item that shares no cluster. A nil set is an item that has no assignment.
var EmptySet = []int32{}

// EditSet returns a copy of set without the cluster drop and with the cluster add. Either may be None.
func EditSet(set []int32, drop, add int32) []int32 {
	return AppendEditedSet(make([]int32, 0, len(set)+1), set, drop, add)
}

// AppendEditedSet appends the result of EditSet to destination.
func AppendEditedSet(destination, set []int32, drop, add int32) []int32 {
	for _, cluster := range set {
		if add != None && add <= cluster {
			destination, add = append(destination, add), None
			if destination[len(destination)-1] == cluster {
				continue
			}
		}
		if cluster != drop {
			destination = append(destination, cluster)
		}
	}
	if add != None {
		destination = append(destination, add)
	}
	return destination
}

// HashSet identifies a set. Adding or dropping a cluster is one XOR with HashCluster.
func HashSet(set []int32) (key uint64) {
	for _, cluster := range set {
		key ^= HashCluster(cluster)
	}
	return key
}

// HashCluster is the hash of the set that holds only cluster, or 0 for None.
func HashCluster(cluster int32) uint64 {
	if cluster == None {
		return 0
	}
	return Hash(uint64(cluster) + 1)
}

// FoldSet folds a set into 64 bits, which is exact for cluster numbers below 64.
func FoldSet(set []int32) (bits uint64) {
	for _, cluster := range set {
		bits |= 1 << (cluster & 63)
	}
	return bits
}

// CountShared returns the number of clusters that two sets have in common.
func CountShared(a, b []int32) (count int) {
	for _, cluster := range a {
		if slices.Contains(b, cluster) {
			count++
		}
	}
	return count
}

// Hash is the finalizer of SplitMix64.
func Hash(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Extend returns the slice, extended with zero values to at least length.
func Extend[T any](slice []T, length int) []T {
	if len(slice) < length {
		slice = append(slice, make([]T, length-len(slice))...)
	}
	return slice
}
