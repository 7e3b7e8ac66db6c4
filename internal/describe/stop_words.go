package describe

import "strings"

// stopWords is spelled as features.SplitWords returns words. It has the function words of English, the commonest of
// French, German and Spanish that are not English words, and the parts of addresses and file names.
const stopWords = `
about after again all also am an and any are arent as at be because been before being but by can cannot cant could
couldnt did didnt do does doesnt doing dont for from get got had hadnt has hasnt have havent having he hello her here
hers hi him his how id if ill im in into is isnt it its ive just like may me might more most much must my myself need
no nor not now of off on once only onto or other our ours out over please same she should shouldnt so some still such
than thank thanks that thats the their theirs them then there theres these they this those to too until up us very
want was wasnt we were werent what whats when where which while who whom whose why will with wont would wouldnt yet
you your youre yours
au aux avec ce ces cette dans de des du elle en est et il je la le les mes mon ne nous pas pour que qui sont sur un
une vous
auch auf das dem den der ein eine einen ich ist mein meine mit nicht sich sie sind und von wir zu
como del el es las lo los mi para pero por se su una
com gif htm html http https jpeg jpg png webp www`

var isStopWord = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(stopWords) {
		set[word] = true
	}
	return set
}()
